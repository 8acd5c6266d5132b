#include "studies/attention/separation/separation.hpp"

#include "audio/output.hpp"
#include "models/front_end.hpp"
#include "models/unmixing.hpp"
#include "studies/attention/separation/listening.hpp"
#include "studies/attention/separation/model_choice.hpp"

namespace cocktail::attention {

void separate(const Request& request) {
  check_output_name(request, "mixture");
  const audio::OutputFile output(request.output);
  const models::Model model = read_chosen(request.model);
  const models::TrainedNetwork network(model, {.threads = [count = request.threads] { return count; }});
  const models::Listening listening = listening_of(model, network, request.attend, request.cue);
  output.write({models::attended_voice(network, read_samples(request), listening), models::kRateHz});
}

}  // namespace cocktail::attention
