#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace cocktail::attention {

enum class Sex : uint8_t { kFemale, kMale };

/// LibriSpeech's SPEAKERS.TXT, VCTK's speaker-info.txt, or a table of talker and sex.
class SexLabels {
 public:
  explicit SexLabels(const std::filesystem::path& file);

  bool has(const std::string& talker) const { return find(talker) != nullptr; }
  /// Refuses a talker who is not listed as female or male.
  Sex of(const std::string& talker) const;

 private:
  struct Label {
    std::string text;
    size_t line;
  };

  void add(std::string_view talker, std::string_view sex, size_t line);
  const Label* find(const std::string& talker) const;

  std::string source_;
  std::map<std::string, Label> labels_;
};

}  // namespace cocktail::attention
