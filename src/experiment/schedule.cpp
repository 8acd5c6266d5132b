#include "experiment/schedule.hpp"

#include <algorithm>

namespace cocktail::experiment {

std::vector<Session> make_schedule(const Settings& settings) {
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

}  // namespace cocktail::experiment
