#pragma once

#include <span>

namespace cocktail::dsp {

/// Short-time objective intelligibility (Taal et al. 2011) and its extended form (Jensen and Taal 2016).
struct Intelligibility {
  double stoi;
  double estoi;
};

/// Both sounds are at 16 kHz and of one length. The results are NaN unless about 0.4 s of the clean speech
/// lies within 40 dB of its loudest frame.
Intelligibility intelligibility(std::span<const float> clean, std::span<const float> degraded);

}  // namespace cocktail::dsp
