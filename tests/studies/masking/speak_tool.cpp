// speak_tool VOICE TEXT OUT.wav speaks a text file, and prints its word times as CSV.

#include <fmt/format.h>

#include "audio/output.hpp"
#include "audio/synthesis.hpp"
#include "words/text.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace cocktail;
  if (argc != 4) return 2;
  const audio::Speech speech = audio::speak(argv[1], words::read_text(argv[2]));
  audio::write_wav(argv[3], speech.sound);
  fmt::print("word,start_s,end_s\n");
  for (const auto& [text, start_s, end_s, opens_sentence] : speech.words)
    fmt::print("{},{},{}\n", words::normalise(text), start_s, end_s);
}
