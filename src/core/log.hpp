#pragma once

#include <string_view>

/// Messages for people, on standard error. Safe to call from any thread.
namespace cocktail::log {

void info(std::string_view message);
/// Each is given once, though every point of a sweep may meet its cause.
void warning(std::string_view message);
void error(std::string_view message);

/// Whether a person is watching, so that a line can be redrawn.
bool on_terminal();
/// Redraws the line that stays below all other messages. Empty text removes it.
void status_line(std::string_view text);

/// Drops warnings on this rank, because rank 0 plans the same sweep and gives them.
void mute_warnings(bool muted = true);

}  // namespace cocktail::log
