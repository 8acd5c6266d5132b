// For builds without CUDA; cuda/stream.cpp takes its place in the others.
#include "nn/stream.hpp"

namespace cocktail::nn {

struct StreamScope::State {};
StreamScope::StreamScope(int) {}
StreamScope::~StreamScope() = default;

struct Replay::State {};
Replay::Replay(bool, std::function<void()> step) : step_(std::move(step)) {}
Replay::~Replay() = default;
void Replay::operator()() { step_(); }

}  // namespace cocktail::nn
