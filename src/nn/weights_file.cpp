#include "nn/weights_file.hpp"

#include <caffe2/serialize/in_memory_adapter.h>
#include <torch/csrc/jit/serialization/import_read.h>
#include <torch/csrc/jit/serialization/pickle.h>

namespace cocktail::nn {

std::vector<uint8_t> save_weights(const WeightsFile& file) {
  c10::impl::GenericDict dict(c10::StringType::get(), c10::AnyType::get());
  size_t tensor_bytes = 0;
  for (const auto& [name, text] : file.texts) dict.insert(name, text);
  for (const auto& [name, tensor] : file.tensors) {
    dict.insert(name, tensor);
    tensor_bytes += tensor.nbytes();
  }

  // torch::jit::pickle_save tags the dict with a function that `weights_only` forbids; this is the same
  // without.
  std::string pickle;
  torch::jit::Pickler pickler([&](const char* data, size_t size) { pickle.append(data, size); }, nullptr,
                              nullptr, nullptr, nullptr, /*tag_aggregates=*/false);
  pickler.protocol();
  pickler.pushIValue(dict);
  pickler.stop();

  constexpr size_t kHeaderBytes = 512;
  std::vector<uint8_t> bytes;
  bytes.reserve(pickle.size() + tensor_bytes + (file.tensors.size() + 8) * kHeaderBytes);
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

WeightsFile load_weights(std::span<const uint8_t> bytes) {
  caffe2::serialize::PyTorchStreamReader archive(
      std::make_shared<caffe2::serialize::MemoryReadAdapter>(bytes.data(), bytes.size()));
  const c10::IValue dict =
      torch::jit::readArchiveAndTensors("data", "", "", std::nullopt, std::nullopt, at::kCPU, archive);
  WeightsFile file;
  for (const auto& entry : dict.toGenericDict()) {
    const std::string& name = entry.key().toStringRef();
    if (entry.value().isString()) {
      file.texts[name] = entry.value().toStringRef();
    } else {
      file.tensors[name] = entry.value().toTensor();
    }
  }
  return file;
}

}  // namespace cocktail::nn
