#include "text/operations.hpp"

#include <algorithm>
#include <deque>

#include "core/overloaded.hpp"

namespace tamis::syntax {

namespace {

template <class T>
Value parsed(std::string_view word) {
  T value{};
  parse(word, value);
  return value;
}

template <class Number = double>
bool is_number(std::string_view word) try {
  parsed<Number>(word);
  return true;
} catch (const ArgumentError&) {
  return false;
}

Value chosen(const tamis::Option& option, std::string_view word) {
  const Words accepted = option.choices(true);
  std::string name = lower_case(word);
  if (std::ranges::count(accepted, name) == 0) refuse_name(word, accepted, option.choices(false));
  return Choice{std::move(name)};
}

Value value_of(const tamis::Option& option, std::string_view word, const Arrays& arrays) {
  switch (option.kind) {
    case ValueKind::flag: return true;
    case ValueKind::integer: return parsed<std::int64_t>(word);
    case ValueKind::real: return parsed<double>(word);
    case ValueKind::length: return parsed<Length>(word);
    case ValueKind::margin: return parsed<Margin>(word);
    case ValueKind::interval: return parsed<Interval>(word);
    case ValueKind::range: return parsed<Range>(word);
    case ValueKind::pair: return parsed<std::array<double, 2>>(word);
    case ValueKind::reals: return parsed<std::vector<double>>(word);
    case ValueKind::letters: {
      std::string letters;
      for (const std::string_view part : split(word, ',')) letters += part;
      return letters;
    }
    case ValueKind::choice: return chosen(option, word);
    case ValueKind::matrix: return arrays.matrix(word);
    case ValueKind::transform: return arrays.transform(word);
    case ValueKind::table: return arrays.table(word);
    case ValueKind::array: return arrays.read(word);
    case ValueKind::grid: return arrays.describe(word);
    case ValueKind::image:
      if (option.choices != nullptr && std::ranges::count(option.choices(true), lower_case(word)) > 0) {
        return chosen(option, word);
      }
      return arrays.open(word);
    case ValueKind::operand:
      return is_number(word) ? Operand(std::get<double>(parsed<double>(word))) : Operand(arrays.open(word));
    case ValueKind::destination: return arrays.create(word);
    case ValueKind::index_or_name:
      if (!is_number<std::int64_t>(word)) return IndexOrName(std::string(word));
      return IndexOrName(std::get<std::int64_t>(parsed<std::int64_t>(word)));
    case ValueKind::images: break;
  }
  fail<ArgumentError>("this option has no syntax");
}

bool is_set_by_default(const Declaration& declaration, const tamis::Option& option) {
  return option.kind == ValueKind::flag && std::get<bool>(option.get(declaration.defaults, {}).value_or(false));
}

std::vector<OperationSyntax> make_table() {
  // Usages refer to this text for the life of the process.
  static auto& spellings = *new std::deque<std::string>;
  std::vector<OperationSyntax> table;
  table.reserve(declarations().size());
  for (const Declaration& declaration : declarations()) {
    OperationSyntax& syntax = table.emplace_back(OperationSyntax{declaration, {}});
    syntax.options.reserve(declaration.options.size() + 1);
    for (const tamis::Option& option : declaration.options) {
      Usage& usage = syntax.options.emplace_back(Usage{{}, option.placeholder, option.help, option.choices});
      const bool clears = is_set_by_default(declaration, option);
      usage.name = spellings.emplace_back((clears ? "--no-" : "--") + std::string(option.name));
      if (clears) {
        usage.help =
            spellings.emplace_back("Do not " + lower_case(option.help.substr(0, 1)).append(option.help.substr(1)));
      }
      usage.takes_several = option.kind == ValueKind::images;
      if (option.kind == ValueKind::destination) syntax.operand = &usage;
    }
    if (!declaration.finding.empty()) {
      syntax.table = &syntax.options.emplace_back(Usage{"--table", "FILE", declaration.finding});
    }
  }
  return table;
}

std::string word_for(const Value& value) {
  const auto pair = [](const auto& first, char between, const auto& second) { return text(first, between, second); };
  const auto file = [](bool is_given) { return std::string(is_given ? "FILE" : ""); };
  return std::visit(
      Overloaded{
          [](const Length& length) { return text(length.value, length.unit ? name_of(*length.unit) : ""); },
          [&](const Margin& margin) { return pair(margin.before, ':', margin.after); },
          [&](const Interval& interval) { return pair(interval.begin, ':', interval.end); },
          [&](const Range& range) { return pair(range.low, ':', range.high); },
          [&](const std::array<double, 2>& two) { return pair(two[0], ',', two[1]); },
          [](const std::vector<double>& numbers) {
            std::string word;
            for (const double number : numbers) word += text(word.empty() ? "" : ":", number);
            return word;
          },
          [](const Choice& choice) { return choice.name; }, [&](const Matrix& rows) { return file(!rows.empty()); },
          [&](const LinearTransform&) { return file(true); }, [&](const Table&) { return file(true); },
          [&](const Array&) { return file(true); }, [&](const Description&) { return file(true); },
          [&](const SecondInput& image) { return file(image.description.has_value()); },
          [&](const Operand& by) { return by.number ? text(*by.number) : file(by.image.description.has_value()); },
          [&](const std::vector<SecondInput>& images) { return file(!images.empty()); },
          [](const IndexOrName& at) { return std::visit([](const auto& either) { return text(either); }, at); },
          [&](const Destination& to) { return file(to != nullptr); }, [](const auto& plain) { return text(plain); }},
      value);
}

std::string word_for(const tamis::Option& option, const Operation& operation) {
  const std::optional<Value> common = option.get(operation, {});
  std::string word = common ? word_for(*common) : "";
  for (const Axis axis : {Axis::t, Axis::c, Axis::z, Axis::y, Axis::x}) {
    const std::optional<Value> named = option.is_per_axis ? option.get(operation, axis) : std::nullopt;
    if (named) word += text(word.empty() ? "" : ",", letter(axis), '=', word_for(*named));
  }
  return word;
}

}  // namespace

void OperationSyntax::set(Operation& operation, const Given& given, const Arrays& arrays) const {
  const tamis::Option& option = declaration.options[given.usage - options.data()];
  naming_option(given, [&] {
    if (is_set_by_default(declaration, option)) return option.set(operation, false, {});
    if (option.kind == ValueKind::images) {
      std::vector images{arrays.open(given.word)};
      for (const std::string_view word : given.more) images.push_back(arrays.open(word));
      return option.set(operation, std::move(images), {});
    }
    if (option.is_per_axis) {
      const auto parts = named_parts(given.word, option.kind == ValueKind::integer);
      for (const auto& [axis, part] : parts) option.set(operation, value_of(option, part, arrays), axis);
      if (!parts.empty()) return;
    }
    option.set(operation, value_of(option, given.word, arrays), {});
  });
}

const std::vector<OperationSyntax>& operations() {
  static const std::vector<OperationSyntax> table = make_table();
  return table;
}

const OperationSyntax* find_operation(std::string_view name) {
  const Declaration* const declaration = find_declaration(name);
  return declaration == nullptr ? nullptr : &operations()[declaration - declarations().data()];
}

Words operation_names() {
  Words names;
  for (const Declaration& declaration : declarations()) names.push_back(declaration.name);
  return names;
}

std::string spelled(const Operation& operation) {
  const OperationSyntax& syntax = *find_operation(declaration_of(operation).name);
  std::string words(operation.name());
  for (std::size_t i = 0; i < syntax.declaration.options.size(); ++i) {
    const tamis::Option& option = syntax.declaration.options[i];
    const std::string word = word_for(option, operation);
    if (word == word_for(option, syntax.declaration.defaults)) continue;
    words += text(' ', syntax.options[i].name, option.kind == ValueKind::flag ? "" : ' ' + word);
  }
  return words;
}

}  // namespace tamis::syntax
