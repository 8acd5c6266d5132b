// The first phase of training on a corpus, in which the voice encoder learns alone.
#include "nn/weights_file.hpp"
#include "studies/attention/tasks.hpp"
#include "studies/attention/training/steps.hpp"
#include "studies/attention/training/voice_examples.hpp"

namespace cocktail::attention {

void VoiceEncoderTask::operator()(engine::TaskContext& task) const {
  constexpr int64_t kBatch = 64;
  constexpr double kLearningRate = 2e-3;
  const auto threads = [&] { return task.threads(); };
  const auto backend = nn::make_backend({.gpu = task.gpu(), .precision = precision, .threads = threads});
  Voices voices(task);
  VoiceExamples examples(speech_of(voices, talkers), settings.training, VoiceExamples::Parts::kCue, kBatch,
                         key.child("cues"), backend->parameter_options(), threads);
  nn::Layers layers;
  const models::VoiceEncoder encoder(layers, examples.voices());
  layers.allocate(backend->parameter_options(), backend->working());
  layers.initialise(key.child("weights"));
  nn::Optimiser optimiser(*backend, layers.parameters.all(),
                          learning_rates(Schedule::kOneCycle, settings.training.cue_steps, kLearningRate));
  run_steps(task, optimiser, {{"statistics", layers.statistics.all().value}}, [&](int64_t number) {
    examples.stage(number - 1);
    const models::Batch batch = examples.batch(optimiser);
    models::VoiceEncoder::Pass pass = encoder.embed(*backend, nn::Tape::Mode::kTraining, batch.cue);
    optimiser.step(encoder.backward(pass, batch.voices, 1));
  });
  label_tensor(task.results(), "cue_loss", optimiser.losses(), {"cue_step"});
  const nn::StateDict state = layers.state();
  require_finite(state);
  task.output().array("state", nn::save_weights({state}));
}

}  // namespace cocktail::attention
