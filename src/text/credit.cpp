#include "text/credit.hpp"

#include <utility>

#include "core/made_by.hpp"
#include "text/operations.hpp"

namespace tamis::syntax {

std::string credit_for(std::span<const Operation> chain) {
  std::string words;
  for (const Operation& operation : chain) words += text(words.empty() ? "" : " then ", spelled(operation));
  return words.empty() ? words : made_by_words(words);
}

Pipeline crediting_saves(Pipeline pipeline) {
  for (Operation& operation : pipeline) {
    for (const tamis::Option& option : declaration_of(operation).options) {
      if (option.kind != ValueKind::destination) continue;
      Destination to = std::get<Destination>(option.get(operation, {}).value_or(Destination()));
      if (!to) continue;
      const auto credited = [to = std::move(to), words = credit_for(std::span(pipeline.data(), &operation + 1))](
                                const Description& image) { return to(with_made_by(image, words)); };
      option.set(operation, Destination(credited), {});
    }
  }
  return pipeline;
}

}  // namespace tamis::syntax
