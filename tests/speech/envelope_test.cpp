#include "speech/envelope.hpp"

#include "core/random.hpp"
#include "support/helpers.hpp"

namespace cocktail::speech {
namespace {

TEST(Envelope, EnergiesAreThoseOfOnePassThroughTheFilter) {
  const Biquad filter{0.9F, -1.7F, 0.85F, -1.8F, 0.83F};
  // At the second rate, frames differ in length.
  for (const size_t rate_hz : {16000, 11025}) {
    for (const size_t length : {size_t{0}, size_t{100}, 4 * rate_hz, 9 * rate_hz + 1000}) {
      Random random{RandomKey(length)};
      std::vector<float> x(length + 2);
      std::vector<double> y(length + 2);
      for (size_t i = 2; i < x.size(); ++i) {
        x[i] = static_cast<float>(0.5 + random.normal());
        y[i] = filter.b0 * x[i] + filter.b1 * x[i - 1] + filter.b2 * x[i - 2] - filter.a1 * y[i - 1] -
               filter.a2 * y[i - 2];
      }
      const std::vector<float> energies =
          filtered_energies(std::span(x).subspan(2), static_cast<int>(rate_hz), filter);
      ASSERT_EQ(energies.size(), length * 50 / rate_hz);
      for (size_t frame = 0; frame < energies.size(); ++frame) {
        double expected = 0;
        for (size_t i = frame * rate_hz / 50; i < (frame + 1) * rate_hz / 50; ++i)
          expected += y[i + 2] * y[i + 2];
        ASSERT_NEAR(energies[frame] / expected, 1, 1e-5) << rate_hz << " " << frame;
      }
    }
  }
}

}  // namespace
}  // namespace cocktail::speech
