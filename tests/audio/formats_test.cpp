#include <sndfile.h>

#include <cmath>
#include <numbers>

#include "audio/sound.hpp"
#include "core/random.hpp"
#include "support/helpers.hpp"

namespace cocktail::audio {
namespace {

using test::refuses;

constexpr int kRateHz = 16000;
constexpr int kFrames = 4 * kRateHz;

float tone(int frame) {
  return static_cast<float>(0.2 * std::sin(2 * std::numbers::pi * 440 * frame / kRateHz));
}

class Formats : public testing::Test {
 protected:
  /// Two channels whose mean is the tone. Noise at the start makes a lossy format's first frames its largest.
  std::string encode(int format, int rate_hz = kRateHz) const {
    Random random(RandomKey(7));
    std::vector<float> samples;
    for (int frame = 0; frame < kFrames; ++frame) {
      const auto apart = static_cast<float>(frame < kRateHz ? 0.1 * random.uniform() : 0.5 * tone(frame));
      samples.insert(samples.end(), {tone(frame) + apart, tone(frame) - apart});
    }
    SF_INFO info{.samplerate = rate_hz, .channels = 2, .format = format};
    SNDFILE* file = sf_open(path_.c_str(), SFM_WRITE, &info);
    EXPECT_EQ(sf_writef_float(file, samples.data(), kFrames), kFrames) << sf_strerror(file);
    sf_close(file);
    return read_file(path_, 1 << 20);
  }

  std::vector<float> read(const std::string& bytes) const {
    std::ofstream(path_, std::ios::binary) << bytes;
    return read_sound(path_, kRateHz).samples;
  }

  TemporaryFolder folder_;
  std::filesystem::path path_ = folder_ / "récit 1";
};

constexpr int kWav = SF_FORMAT_WAV | SF_FORMAT_PCM_16;
constexpr int kMp3 = SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III;
constexpr int kVorbis = SF_FORMAT_OGG | SF_FORMAT_VORBIS;
constexpr int kOpus = SF_FORMAT_OGG | SF_FORMAT_OPUS;
constexpr int kFlac = SF_FORMAT_FLAC | SF_FORMAT_PCM_24;
const std::vector<int> kFormats = {kWav,
                                   kMp3,
                                   kVorbis,
                                   kOpus,
                                   kFlac,
                                   SF_FORMAT_WAVEX | SF_FORMAT_PCM_24,
                                   SF_FORMAT_RF64 | SF_FORMAT_FLOAT,
                                   SF_FORMAT_W64 | SF_FORMAT_PCM_32,
                                   SF_FORMAT_AIFF | SF_FORMAT_PCM_S8,
                                   SF_FORMAT_AU | SF_FORMAT_ULAW,
                                   SF_FORMAT_CAF | SF_FORMAT_DOUBLE,
                                   SF_FORMAT_NIST | SF_FORMAT_PCM_16};
const std::string kTag = "TAG" + std::string(124, ' ') + '\xFF';

TEST_F(Formats, AnMp3IsReadBesideTheFileThatMacosLeaves) {
  const std::vector<float> alone = read(encode(kMp3));
  write_file(folder_ / "._récit 1", std::string("\x00\x05\x16\x07\x00\x02", 6) + std::string(4090, '\0'));
  EXPECT_EQ(read_sound(path_, kRateHz).samples, alone);
}

TEST_F(Formats, EachGivesTheToneWholeAndIsRefusedWhereverItIsCut) {
  Random random(RandomKey(8));
  for (const int format : kFormats) {
    SCOPED_TRACE(fmt::format("format {:x}", format));
    const std::string bytes = encode(format);
    const std::vector<float> samples = read(bytes);
    ASSERT_EQ(samples.size(), kFrames);
    for (int frame = 2 * kRateHz; frame < 3 * kRateHz; ++frame)
      ASSERT_NEAR(samples[frame], tone(frame), 0.02);
    for (int round = 0; round < 8; ++round) {
      // An odd length cannot be the end of one of these MP3 frames.
      const size_t length = (round == 0 ? bytes.size() - 20 : random.below(bytes.size() - 20)) | 1;
      EXPECT_THAT([&] { read(bytes.substr(0, length)); }, refuses("récit 1", "ffmpeg")) << length;
    }
  }
}

TEST_F(Formats, AHoleInACompressedFileIsRefused) {
  for (const int format : {kMp3, kVorbis, kOpus, kFlac}) {
    std::string bytes = encode(format);
    bytes.replace(bytes.size() * 3 / 4, 600, 600, '\0');
    EXPECT_THAT([&] { read(bytes); }, refuses("récit 1", " after ")) << format;
    std::fill(bytes.begin() + std::ssize(bytes) * 3 / 4, bytes.end(), '\0');
    EXPECT_THAT([&] { read(bytes); }, refuses("récit 1", " after ")) << format;
  }
}

TEST_F(Formats, TagsAndPaddingAtTheEndDoNoHarm) {
  EXPECT_EQ(read(encode(kFlac) + kTag).size(), kFrames);
  const std::string padded_tag = std::string(2000, '\0') + kTag;
  for (const int format : {kWav, kMp3, kVorbis, kOpus}) {
    const std::string bytes = encode(format);
    EXPECT_EQ(read(bytes + kTag), read(bytes)) << format;
    EXPECT_EQ(read(bytes + padded_tag), read(bytes)) << format;
  }
}

TEST_F(Formats, JoinedFilesAreReadToTheEndOrRefused) {
  const std::string mp3 = encode(kMp3);
  EXPECT_NEAR(read(mp3 + kTag + mp3).size(), 2 * kFrames, 3000);
  EXPECT_THAT([&] { read(mp3 + encode(kMp3, 22050)); }, refuses("changes its sample rate"));
  EXPECT_THAT([&] { read(encode(kVorbis) + encode(kVorbis)); }, refuses("second stream"));
  EXPECT_THAT([&] { read(encode(kFlac) + encode(kFlac)); }, refuses("ffmpeg"));
  EXPECT_THAT([&] { read(encode(kWav) + encode(kWav)); }, refuses("ffmpeg"));
}

TEST_F(Formats, AnMp3IsReadToItsEndWhateverItsHeaderSays) {
  const std::string bytes = encode(kMp3);
  const size_t header = bytes.find("Xing");
  const size_t count_of_frames = header + 11;
  for (const char count : {'\x10', '\xFF'}) {
    std::string wrong = bytes;
    wrong[count_of_frames] = count;
    EXPECT_NEAR(read(wrong).size(), kFrames, 3000);
  }
  EXPECT_NEAR(read(bytes.substr(bytes.find(bytes.substr(0, 2), header + 156))).size(), kFrames, 3000);
  EXPECT_LT(declared_seconds(path_), 3) << "without a header, the length is guessed from the first frame";
}

TEST_F(Formats, AWavFromAPipeIsReadAndOneFromACrashIsRefused) {
  std::string bytes = encode(kWav);
  const auto declare = [&](const std::string& length) {
    return bytes.replace(4, 4, length).replace(40, 4, length);
  };
  EXPECT_EQ(read(declare("\xFF\xFF\xFF\xFF")).size(), kFrames);
  EXPECT_EQ(read(declare({0, '\xF0', '\xFF', '\x7F'})).size(), kFrames);
  EXPECT_THAT([&] { read(declare({0, 0, 0, '\xA0'})); }, refuses("is cut short after 4.0 s"));
  EXPECT_THAT([&] { read(declare({0, 0, 1, 0})); },
              refuses("goes on past the length in its header after 1.0 s"));
}

TEST_F(Formats, ADayOfSoundIsTheLimit) {
  std::string bytes = encode(SF_FORMAT_FLAC | SF_FORMAT_PCM_16);
  bytes[22] = '\x7F';  // The count of samples in STREAMINFO.
  EXPECT_THAT([&] { read(bytes); }, refuses("longer than 24 hours"));
}

/// The mean of the channels as libsndfile gives them, at the file's own rate.
Sound read_plainly(const std::filesystem::path& path) {
  SF_INFO info{};
  SNDFILE* file = sf_open(path.c_str(), SFM_READ, &info);
  Sound sound{.rate_hz = info.samplerate};
  for (std::array<float, 2> frame{}; sf_readf_float(file, frame.data(), 1) == 1;)
    sound.samples.push_back((frame[0] + frame[1]) / static_cast<float>(info.channels));
  sf_close(file);
  return sound;
}

TEST(PublishedRecordings, GiveTheSamplesThatLibsndfileDoesOrAreRefused) {
  if (test::test_data().empty()) GTEST_SKIP() << "COCKTAIL_TEST_DATA is not set";
  const std::vector<std::filesystem::path> paths = find_recordings(test::test_data() / "audio-formats");
  EXPECT_EQ(paths.size(), 17);
  for (const std::filesystem::path& path : paths) {
    if (path.extension() == ".m4a" || path.stem() == "aeneas_p001_bad_frame") {
      EXPECT_THAT([&] { read_sound(path, kRateHz); }, refuses(path.string(), "ffmpeg"));
    } else {
      const Sound expected = read_plainly(path);
      EXPECT_TRUE(read_sound(path, expected.rate_hz).samples == expected.samples) << path;
    }
  }
}

}  // namespace
}  // namespace cocktail::audio
