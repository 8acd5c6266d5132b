#include "studies/attention/training/steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace cocktail::attention {
namespace {

/// The loss that is shown is the mean over this many.
constexpr int64_t kAveragedSteps = 50;

}  // namespace

void run_steps(engine::TaskContext& task, nn::Optimiser& optimiser, nn::StateDict other_state,
               const std::function<void(int64_t)>& step, const std::function<double()>& validation_loss) {
  nn::StateDict state = optimiser.state();
  state.merge(other_state);
  int64_t done = 0;
  if (const auto checkpoint = task.checkpoint()) {
    for (const auto& [name, tensor] : state) tensor.copy_(map_tensor(*checkpoint, name));
    done = checkpoint->attribute<int64_t>("/", "steps");
    optimiser.resume_at(done);
  }
  const auto save = [&](store::Writer& file) {
    for (const auto& [name, tensor] : state) write_tensor(file, name, tensor);
    file.attribute("/", "steps", done);
  };

  // Looking at the loss waits for the GPU, so there it is done only now and then.
  const int64_t steps_per_look = task.gpu() < 0 ? 1 : 50;
  while (done < optimiser.steps()) {
    const int64_t until = std::min(done + steps_per_look, optimiser.steps());
    for (; done < until; ++done) step(done + 1);
    if (!std::isfinite(optimiser.losses()[done - 1].item<double>())) {
      throw std::runtime_error(
          fmt::format("the loss is not finite at step {}; lower the learning rates", done));
    }
    const int64_t first = std::max<int64_t>(done - kAveragedSteps, 0);
    std::string note =
        fmt::format("loss {:.4g}", optimiser.losses().slice(0, first, done).mean().item<double>());
    if (const double loss = validation_loss ? validation_loss() : NAN; !std::isnan(loss))
      note += fmt::format(", validation {:.4g}", loss);
    task.note(note);
    task.progress(static_cast<double>(done) / static_cast<double>(optimiser.steps()), save);
    if (task.may_cut_short()) break;
  }
}

void require_finite(const nn::StateDict& state) {
  for (const auto& [name, tensor] : state) {
    if (!std::isfinite(tensor.sum().item<double>()))
      throw std::runtime_error(name + " is not finite; lower the learning rates");
  }
}

}  // namespace cocktail::attention
