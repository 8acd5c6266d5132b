cocktail_module(nn PUBLIC cocktail_core PRIVATE torch hwy::hwy OpenMP::OpenMP_CXX)
