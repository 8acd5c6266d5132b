find_package(GTest REQUIRED)
include(GoogleTest)

# LibTorch's MKL has look-alikes of FFTW's functions, and whichever library loads first wins. The program loads
# LibTorch late. These programs link it, so they must name FFTW ahead of it.
list(JOIN fftw_LINK_LIBRARIES , fftw_files)
add_library(fftw_first INTERFACE)
target_link_options(fftw_first INTERFACE LINKER:--push-state,--no-as-needed,${fftw_files},--pop-state)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(cocktail_tests ${sources})
target_include_directories(cocktail_tests PRIVATE .)
target_link_libraries(cocktail_tests PRIVATE fftw_first
  cocktail_studies cocktail_attention cocktail_experiment cocktail_audio cocktail_dsp torch hwy::hwy PkgConfig::sndfile GTest::gmock GTest::gtest_main)
target_compile_options(cocktail_tests PRIVATE -O1)
gtest_discover_tests(cocktail_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

# Each *_tool.cpp is a program that a Python test or benchmark drives.
file(GLOB_RECURSE tools CONFIGURE_DEPENDS *_tool.cpp)
foreach(source ${tools})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE fftw_first cocktail_studies cocktail_attention torch)
endforeach()

# `make fuzz` builds this with Clang and the sanitizers.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzz/fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE cocktail_audio cocktail_config cocktail_words -fsanitize=fuzzer)
