#include "nn/weights_file.hpp"

#include <torch/csrc/jit/serialization/pickle.h>

namespace cocktail::nn {

std::vector<uint8_t> save_weights(const StateDict& state) {
  c10::Dict<std::string, at::Tensor> dict;
  for (const auto& [name, tensor] : state) dict.insert(name, tensor);

  // torch::jit::pickle_save tags the dict with a function that `weights_only` forbids; this is the same
  // without.
  std::string pickle;
  torch::jit::Pickler pickler([&](const char* data, size_t size) { pickle.append(data, size); }, nullptr,
                              nullptr, nullptr, nullptr, /*tag_aggregates=*/false);
  pickler.protocol();
  pickler.pushIValue(dict);
  pickler.stop();

  std::vector<uint8_t> bytes;
  caffe2::serialize::PyTorchStreamWriter archive([&](const void* data, size_t size) {
    bytes.insert(bytes.end(), static_cast<const uint8_t*>(data), static_cast<const uint8_t*>(data) + size);
    return size;
  });
  archive.writeRecord("data.pkl", pickle.data(), pickle.size());
  for (size_t i = 0; i < pickler.tensorData().size(); ++i) {
    const auto data = torch::jit::getWriteableTensorData(pickler.tensorData()[i]);
    archive.writeRecord("data/" + std::to_string(i), data.data(), data.sizeInBytes());
  }
  archive.writeEndOfFile();
  return bytes;
}

StateDict load_weights(std::span<const uint8_t> bytes) {
  const c10::IValue dict = torch::jit::pickle_load({bytes.begin(), bytes.end()});
  StateDict state;
  for (const auto& entry : dict.toGenericDict()) state[entry.key().toStringRef()] = entry.value().toTensor();
  return state;
}

}  // namespace cocktail::nn
