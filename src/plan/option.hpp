// An option of an operation, as every front end sees it: a name, a kind of value, and a member of the options' struct.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "core/fail.hpp"
#include "core/names.hpp"
#include "tamis/operands.hpp"
#include "tamis/pipeline.hpp"
#include "tamis/table.hpp"
#include "tamis/transform.hpp"

namespace tamis {

/// A name among an option's `choices`.
struct Choice {
  std::string name;
};

/// What a front end must be able to make.
using Value = std::variant<bool, std::int64_t, double, Length, Margin, Interval, Range, std::array<double, 2>,
                           std::vector<double>, std::string, Choice, Matrix, LinearTransform, Table, Array, Description,
                           SecondInput, Operand, Destination, IndexOrName, std::vector<SecondInput>>;

/// In the order of `Value`.
enum class ValueKind {
  flag,
  integer,
  real,
  length,
  margin,
  interval,
  range,
  pair,
  reals,
  letters,
  choice,
  matrix,
  transform,
  table,
  array,
  grid,
  image,
  operand,
  destination,
  index_or_name,
  images,
};

struct Option {
  enum class Use {
    /// In Python, by keyword only.
    named,
    /// In Python it may follow the image without its keyword.
    positional,
    /// The same, and it has no default.
    required,
  };

  /// In lower case, with dashes between words. The command clears a flag whose default is set with `--no-NAME`.
  std::string_view name;
  /// How help shows the value; empty for a flag.
  std::string_view placeholder;
  std::string_view help;
  Use use = Use::named;

  ValueKind kind = ValueKind::flag;
  bool is_per_axis = false;
  /// For a choice: its names, perhaps with their aliases.
  std::vector<std::string_view> (*choices)(bool with_aliases) = nullptr;
  /// `value` is of the option's kind. Without an axis, an option that is per axis takes it for every spatial one.
  void (*set)(Operation& operation, const Value& value, std::optional<Axis> axis) = nullptr;
  /// What `set` was given for that very axis, or the default, or nothing.
  std::optional<Value> (*get)(const Operation& operation, std::optional<Axis> axis) = nullptr;
};

namespace member_access {

template <class T>
struct Wrapped : std::type_identity<T> {};
template <class T>
struct Wrapped<std::optional<T>> : std::type_identity<T> {};
template <class T>
struct Wrapped<PerAxis<T>> : std::type_identity<T> {};

template <class T, class... Alternatives>
constexpr ValueKind kind_among(const std::variant<Alternatives...>* /*value*/) {
  static_assert((std::is_same_v<T, Alternatives> || ...), "no front end can make an option of this type");
  int position = 0;
  (void)((std::is_same_v<T, Alternatives> || (++position, false)) || ...);
  return static_cast<ValueKind>(position);
}

template <auto member>
struct Member;

template <class Kind, class Field, Field Kind::*member>
struct Member<member> {
  using Type = typename Wrapped<Field>::type;
  using Held = std::conditional_t<std::is_enum_v<Type>, Choice,
                                  std::conditional_t<std::is_same_v<Type, int>, std::int64_t, Type>>;
  static constexpr bool is_per_axis = std::is_same_v<Field, PerAxis<Type>>;

  static Type from(const Held& held) {
    if constexpr (std::is_enum_v<Type>) {
      if (const std::optional<Type> found = find_named<Type>(held.name)) return *found;
      fail<ArgumentError>("'", held.name, "' is none of its choices");
    } else if constexpr (std::is_same_v<Type, int>) {
      if (!std::in_range<int>(held)) fail<ArgumentError>(held, " is too large");
      return static_cast<int>(held);
    } else {
      return held;
    }
  }

  static void set(Operation& operation, const Value& value, [[maybe_unused]] std::optional<Axis> axis) {
    Field& field = operation.get_if<Kind>()->*member;
    if constexpr (is_per_axis) {
      if (axis) return field.set(*axis, from(std::get<Held>(value)));
    }
    field = Field(from(std::get<Held>(value)));
  }

  static std::optional<Value> get(const Operation& operation, [[maybe_unused]] std::optional<Axis> axis) {
    const Field& field = operation.get_if<Kind>()->*member;
    std::optional<Type> given;
    if constexpr (!is_per_axis) {
      given = field;
    } else if (!axis) {
      given = field.common();
    } else if (field.names(*axis)) {
      given = field[*axis];
    }
    if (!given) return std::nullopt;
    if constexpr (std::is_enum_v<Type>) {
      return Value(Choice{std::string(name_of(*given))});
    } else {
      return Value(std::in_place_type<Held>, *std::move(given));
    }
  }
};

}  // namespace member_access

/// The option that sets `member`, with the syntax of that member's type and the default that its struct gives it.
template <auto member>
Option option(std::string_view name, std::string_view placeholder, std::string_view help,
              Option::Use use = Option::Use::named) {
  using Member = member_access::Member<member>;
  const ValueKind kind = member_access::kind_among<typename Member::Held>(static_cast<const Value*>(nullptr));
  Option result{name, placeholder, help, use, kind, Member::is_per_axis, nullptr, Member::set, Member::get};
  if constexpr (std::is_enum_v<typename Member::Type>) result.choices = names_of<typename Member::Type>;
  return result;
}

}  // namespace tamis
