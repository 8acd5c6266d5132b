cocktail_module(nn PUBLIC cocktail_core PRIVATE torch hwy::hwy)
target_compile_options(cocktail_nn PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fopenmp-simd>)
target_sources(cocktail_nn PRIVATE cpu/convolution.cpp cpu/cpu_backend.cpp cpu/resample.cpp cpu/rowwise.cpp
  cpu/worker_pool.cpp)

# The kernels need fixed-size vectors. Of x86's sets, SSE2, AVX2 and AVX-512 are the ones that differ for floats.
target_compile_definitions(cocktail_nn PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_ALL_SVE|HWY_RVV|HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")

if(TARGET torch_cuda)
  target_sources(cocktail_nn PRIVATE cuda/convolution.cu cuda/cuda_backend.cpp cuda/filter_gradient.cu
    cuda/side_streams.cpp cuda/pixelwise.cu cuda/stream.cpp)
  set_target_properties(cocktail_nn PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY Shared)
  target_compile_definitions(cocktail_nn PRIVATE COCKTAIL_CUDA)
else()
  target_sources(cocktail_nn PRIVATE cpu/stream.cpp)
endif()
