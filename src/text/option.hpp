// Options as words. Parsing, help, completion and suggestions all read these descriptions.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tamis/operands.hpp"
#include "tamis/table.hpp"
#include "tamis/transform.hpp"
#include "text/values.hpp"

namespace tamis::syntax {

/// What the names in `--kernel NAME` and `--like NAME` stand for: files in the command, views in C.
struct Arrays {
  std::function<Matrix(std::string_view name)> matrix{};
  std::function<LinearTransform(std::string_view name)> transform{};
  std::function<Table(std::string_view name)> table{};
  std::function<Array(std::string_view name)> read;
  std::function<Description(std::string_view name)> describe;
  std::function<SecondInput(std::string_view name)> open;
  std::function<Destination(std::string_view name)> create;
};

struct Usage {
  /// With its dashes.
  std::string_view name;
  /// How help shows the value; empty for a flag.
  std::string_view value;
  std::string_view help;
  /// The words that the value may be, where it is one of a few.
  Words (*choices)(bool with_aliases) = nullptr;
  /// Its values go on up to the next option or `then`.
  bool takes_several = false;
};

/// An option that is no operation's, such as `--threads`.
template <class Target>
struct Setting : Usage {
  void (*set)(Target& target, std::string_view word) = nullptr;
};

/// An option as the user wrote it.
struct Given {
  const Usage* usage;
  std::string_view word;
  /// The values after the first, where it takes several.
  Words more{};
};

/// The option that `word` names, as `--name` or as `--name=value`.
constexpr std::string_view option_name(std::string_view word) { return word.substr(0, word.find('=')); }

/// Negative numbers and a lone `-` are not options.
bool looks_like_option(std::string_view word);

/// Removes the option that `words` start with, and its value, and adds it to `given`.
void take_option(const Usage& usage, std::span<const std::string_view>& words, std::vector<Given>& given);

/// Runs `set`, and puts the option and its value before the message of an `ArgumentError`.
void naming_option(const Given& given, const std::function<void()>& set);

/// `given.usage` must be an `Setting<Target>`.
template <class Target>
void set_option(Target& target, const Given& given) {
  naming_option(given, [&] { static_cast<const Setting<Target>*>(given.usage)->set(target, given.word); });
}

/// The choices for a value of type T, or null.
template <class T>
constexpr auto choices_for(const T* /*type*/) -> Words (*)(bool) {
  if constexpr (std::is_enum_v<T>) return names_of<T>;
  return nullptr;
}

template <template <class> class Wrapper, class T>
constexpr auto choices_for(const Wrapper<T>* /*type*/) -> Words (*)(bool) {
  return choices_for(static_cast<const T*>(nullptr));
}

/// The option that sets one field of a `Target`, with the syntax of that field's type.
/// `Field` is a lambda that gives a reference to the field.
template <class Target, class Field>
constexpr Setting<Target> field_option(std::string_view name, std::string_view value, std::string_view help) {
  using Type = std::remove_reference_t<std::invoke_result_t<Field, Target&>>;
  const auto set = [](Target& target, [[maybe_unused]] std::string_view word) {
    Type& field = Field{}(target);
    if constexpr (std::is_same_v<Type, bool>) {
      field = !field;
    } else {
      parse(word, field);
    }
  };
  return {{name, value, help, choices_for(static_cast<const Type*>(nullptr))}, set};
}

}  // namespace tamis::syntax
