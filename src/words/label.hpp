#pragma once

#include <string>
#include <string_view>

namespace cocktail::words {

/// The word that a label of an aligner or of Praat stands for, normalised: `dawn(2)` gives "dawn", and
/// `F\a"hre` gives "fähre". Marks of silence or noise, such as `<sil>` and `[NOISE]`, give "".
std::string word_of_label(std::string_view label);

}  // namespace cocktail::words
