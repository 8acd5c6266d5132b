cocktail_module(nn PUBLIC cocktail_core PRIVATE torch hwy::hwy OpenMP::OpenMP_CXX)
target_sources(cocktail_nn PRIVATE cpu/convolution.cpp cpu/cpu_backend.cpp cpu/rowwise.cpp cpu/team.cpp cpu/stream.cpp)

# The kernels need fixed-size vectors. Of x86's sets, SSE2, AVX2 and AVX-512 are the ones that differ for floats.
target_compile_definitions(cocktail_nn PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_ALL_SVE|HWY_RVV|HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2)")
