#include "models/windows.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/zeros.h>

#include <numbers>

#include "models/front_end.hpp"

namespace cocktail::models {
namespace {

/// The weighted mean of overlapping windows, over the columns that have yet to be taken.
class CrossFade {
 public:
  /// `window` is any one of them.
  explicit CrossFade(const at::Tensor& window) {
    const int64_t columns = window.size(1);
    std::vector<int64_t> along(window.dim(), 1);
    along[1] = columns;
    fade_ = at::arange(columns, at::kFloat).add(0.5).mul(std::numbers::pi / static_cast<double>(columns));
    fade_ = fade_.sin().square().view(along);
    // Room for the windows that come at once, each of which begins half a window after the last.
    std::vector<int64_t> sizes = window.sizes().vec();
    sizes[1] = along[1] = (Windows::kAtOnce + 2) * columns / 2;
    sum_ = at::zeros(sizes);
    weight_ = at::zeros(along);
  }

  int64_t first_column() const { return first_; }

  void add(const at::Tensor& window, int64_t column) {
    sum_.narrow(1, column - first_, window.size(1)).addcmul_(window, fade_);
    weight_.narrow(1, column - first_, window.size(1)).add_(fade_);
  }

  /// The columns up to `end`, which no window to come may reach.
  at::Tensor take(int64_t end) {
    const int64_t count = end - first_;
    const at::Tensor piece = sum_.slice(1, 0, count).div(weight_.slice(1, 0, count));
    for (const at::Tensor& held : {sum_, weight_}) {
      const at::Tensor rest = held.slice(1, count).clone();
      held.zero_().slice(1, 0, rest.size(1)).copy_(rest);
    }
    first_ = end;
    return piece;
  }

 private:
  at::Tensor fade_;
  at::Tensor sum_;
  at::Tensor weight_;
  int64_t first_ = 0;
};

}  // namespace

void Windows::slide(const Analysis& analyse, const Finished& finished) const {
  const int64_t last_step = std::max<int64_t>(columns_over(frames, steps) - steps, 0);
  const int64_t windows = (2 * last_step + steps - 1) / steps + 1;
  // Where a window begins, in units of which it holds `length`. Only samples are rounded.
  const auto start_of = [&](int64_t window, int64_t length) {
    return (std::min(window * steps / 2, last_step) * length + steps / 2) / steps;
  };
  std::vector<CrossFade> fades;
  for (int64_t first = 0; first < windows; first += kAtOnce) {
    const int64_t end = std::min(first + kAtOnce, windows);
    std::vector<int64_t> starts;
    for (int64_t window = first; window < end; ++window) starts.push_back(start_of(window, kClipSamples));
    const std::vector<at::Tensor> results = analyse(starts);
    for (size_t index = 0; index < results.size(); ++index) {
      const at::Tensor& result = results[index];
      const int64_t columns = result.size(2);
      CrossFade& fade = first == 0 ? fades.emplace_back(result[0]) : fades[index];
      for (int64_t window = first; window < end; ++window)
        fade.add(result[window - first], start_of(window, columns));
      const int64_t first_column = fade.first_column();
      finished(index, first_column,
               fade.take(end < windows ? start_of(end, columns) : columns_over(frames, columns)));
    }
  }
}

}  // namespace cocktail::models
