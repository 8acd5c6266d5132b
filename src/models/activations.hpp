#pragma once

#include "models/trained_network.hpp"

/// What goes on in a network while it hears a sound of any length, at kRateHz.
namespace cocktail::models {

/// The size of a stage's activity, or of a spectrogram, over a whole sound.
struct Extent {
  Extent(const Stage& stage, size_t samples);

  /// The middle of the stretch of the spectrogram that each row, or each column, stands for.
  std::vector<double> frequencies_hz;
  std::vector<double> times_s;
};

/// The one factor that brings the sound to the level of the network's training mixtures.
double gain_to_training_level(const Variant& variant, std::span<const float> sound);

struct Hearing {
  std::span<const float> sound;
  /// The factor by which the sound is amplified.
  double gain;
  /// One row, as TrainedNetwork takes it.
  at::Tensor attention;
};

/// Where activations go, piece by piece, in order of time.
struct ActivationSinks {
  /// `piece` is contiguous, and its last dimension is time.
  using Sink = std::function<void(int64_t first_column, const at::Tensor& piece)>;

  /// The spectrograms (frequency, time).
  Sink input;
  Sink recovered;
  /// The output after the gate (channel, frequency, time), for the stages that are wanted, counted from 0.
  std::map<size_t, Sink> stages;
};

void record_activations(const TrainedNetwork& network, const Hearing& hearing, const ActivationSinks& sinks);

}  // namespace cocktail::models
