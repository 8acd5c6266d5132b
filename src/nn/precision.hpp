#pragma once

namespace cocktail::nn {

/// Of activations and of the weights in convolutions. With kBf16, the weights that are trained, the
/// statistics and all sums stay in fp32. kFp64 is for checking the others.
enum class Precision { kBf16, kFp32, kFp64 };

}  // namespace cocktail::nn
