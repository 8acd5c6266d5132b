#include <sndfile.h>

#include <cmath>

#include "audio/sound.hpp"
#include "core/random.hpp"
#include "support/helpers.hpp"

namespace cocktail::audio {
namespace {

constexpr int kRateHz = 8000;
constexpr int kFrames = 10 * kRateHz;

class Channels : public testing::Test {
 protected:
  Channels() {
    Random random(RandomKey(3));
    for (std::vector<float>* noise : {&voice_, &other_}) {
      for (int frame = 0; frame < kFrames; ++frame)
        noise->push_back(static_cast<float>(random.uniform() - 0.5));
    }
  }

  /// Writes the channels that `frame_of` gives, and reads them back as one.
  std::vector<float> read(const std::function<std::vector<float>(int)>& frame_of) const {
    SF_INFO info{.samplerate = kRateHz,
                 .channels = static_cast<int>(frame_of(0).size()),
                 .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
    SNDFILE* file = sf_open((folder_ / "take.wav").c_str(), SFM_WRITE, &info);
    for (int frame = 0; frame < kFrames; ++frame) sf_writef_float(file, frame_of(frame).data(), 1);
    sf_close(file);
    return read_sound(folder_ / "take.wav", kRateHz).samples;
  }

  void expect_same(const std::function<std::vector<float>(int)>& channels,
                   const std::function<float(int)>& mono) {
    const std::vector<float> samples = read(channels);
    ASSERT_EQ(samples.size(), kFrames);
    for (int frame = 0; frame < kFrames; ++frame) ASSERT_NEAR(samples[frame], mono(frame), 1e-5);
  }

  TemporaryFolder folder_;
  std::vector<float> voice_;
  std::vector<float> other_;
};

TEST_F(Channels, OneOfOppositePolarityIsInverted) {
  expect_same([&](int i) { return std::vector{voice_[i], -voice_[i]}; }, [&](int i) { return voice_[i]; });
  expect_same([&](int i) { return std::vector{voice_[i] / 2 + 3, 3 - voice_[i]}; },
              [&](int i) { return 0.75F * voice_[i]; });
  expect_same([&](int i) { return std::vector{0.0F, voice_[i], -voice_[i], voice_[i]}; },
              [&](int i) { return 0.75F * voice_[i]; });
}

TEST_F(Channels, UnrelatedOnesAreAveraged) {
  expect_same([&](int i) { return std::vector{voice_[i], other_[i]}; },
              [&](int i) { return (voice_[i] + other_[i]) / 2; });
}

TEST_F(Channels, APolarityThatChangesIsRefused) {
  const auto spliced = [&](int i) {
    return std::vector{voice_[i], i < 6 * kRateHz ? voice_[i] : -voice_[i]};
  };
  EXPECT_THAT([&] { read(spliced); }, test::refuses("take.wav", "opposite polarity", "from 6 s"));
}

}  // namespace
}  // namespace cocktail::audio
