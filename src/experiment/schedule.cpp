#include "experiment/schedule.hpp"

#include <algorithm>

namespace cocktail::experiment {
namespace {

std::vector<Session> rotate_stimuli(const Settings& settings) {
  const size_t stimuli = settings.stimuli.size();
  const size_t tasks = settings.listening.size();
  const size_t parts = std::max(stimuli, tasks);
  std::vector<Session> sessions;
  for (const std::string& protocol : settings.protocols) {
    for (size_t first = 0; first < stimuli; ++first) {
      Session& session = sessions.emplace_back(protocol);
      for (size_t part = 0; part < parts; ++part)
        session.parts.push_back({(first + part) % stimuli, settings.listening[part * tasks / parts]});
    }
  }
  return sessions;
}

void assign(Session& session, int story, Follow follow) {
  for (Part& part : session.parts) {
    if (part.listening != "directed") continue;
    part.assigned = story;
    if (follow == Follow::kAlternating) story = 3 - story;
  }
}

}  // namespace

std::vector<Session> make_schedule(const Settings& settings) {
  if (settings.follow == Follow::kChosen) return rotate_stimuli(settings);
  std::vector<Session> sessions;
  for (int story = 1; story <= (settings.follow == Follow::kAlternating ? 2 : 1); ++story) {
    for (Session& session : rotate_stimuli(settings)) {
      assign(session, story, settings.follow);
      sessions.push_back(std::move(session));
    }
  }
  return sessions;
}

}  // namespace cocktail::experiment
