find_package(Threads REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)
find_package(HDF5 REQUIRED COMPONENTS C HL)
find_package(HighFive REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(hwy REQUIRED)
find_package(Eigen3 REQUIRED)

# A login node has no GPU to ask, so a CUDA build is for Ampere, Hopper and later unless told otherwise.
if(NOT DEFINED ENV{TORCH_CUDA_ARCH_LIST})
  set(TORCH_CUDA_ARCH_LIST "8.0;9.0+PTX" CACHE STRING "The GPUs to compile for")
endif()
find_package(Torch REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(fftw REQUIRED IMPORTED_TARGET fftw3 fftw3f)
pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET sndfile)
pkg_check_modules(soxr REQUIRED IMPORTED_TARGET soxr)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-uc)

# conda-forge's flite has neither headers nor unversioned links.
add_library(flite INTERFACE)
foreach(name flite flite_cmu_us_rms flite_cmu_us_slt)
  find_library(${name}_library NAMES ${name} lib${name}.so.1 REQUIRED)
  target_link_libraries(flite INTERFACE ${${name}_library})
endforeach()
