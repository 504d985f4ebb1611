#include "io/folder/slice_names.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <map>
#include <set>
#include <string_view>
#include <type_traits>
#include <utility>

#include "io/metadata/words.hpp"

namespace tamis::io {

namespace {

/// What a number in a name may count: three axes, and the places on a specimen, which are separate images.
constexpr std::string_view counted = "tczp";
constexpr std::array<std::string_view, counted.size()> counting_words{
    " t tp tm time timepoint ", " c ch chn chan channel w wave wavelength cy ", " z zs slice plane ",
    " pos position tile well field fov site scene "};
constexpr std::string_view dyes = " dapi hoechst gfp egfp yfp cfp rfp mcherry fitc tritc brightfield red green blue ";

Message pick_or_insist() {
  return Message("choose those of one volume with a quoted pattern, or give ", "axes"_option,
                 " to stack them all in the order of their names");
}

bool is_word_of(std::string_view list, std::string_view word) {
  return list.find(' ' + lower_case(word) + ' ') != std::string_view::npos;
}

bool is_digit_in_name(char sign) { return sign >= '0' && sign <= '9'; }
bool is_small_letter(char sign) { return sign >= 'a' && sign <= 'z'; }
bool is_letter_in_name(char sign) { return is_small_letter(sign) || (sign >= 'A' && sign <= 'Z'); }

/// Runs of digits, words, and single other signs. A capital after a small letter begins a word.
std::vector<std::string_view> tokens_of(std::string_view name) {
  std::vector<std::string_view> tokens;
  while (!name.empty()) {
    std::size_t end = 1;
    for (; end < name.size(); ++end) {
      const char before = name[end - 1];
      const bool in_word = is_small_letter(before) ? is_small_letter(name[end])
                                                   : is_letter_in_name(before) && is_letter_in_name(name[end]);
      if (!in_word && !(is_digit_in_name(before) && is_digit_in_name(name[end]))) break;
    }
    tokens.push_back(name.substr(0, end));
    name.remove_prefix(end);
  }
  return tokens;
}

using Numbers = std::vector<double>;

struct ParsedName {
  const Location* file = nullptr;
  /// For each of `counted`, the numbers that follow its words.
  std::array<Numbers, counted.size()> stated{};
  std::string dye{};
  /// The other numbers, and the name without any.
  Numbers unnamed{};
  std::string pattern{};
};

ParsedName parsed_name(const Location& file, std::string_view spelling) {
  ParsedName name{&file};
  const auto tokens = tokens_of(spelling);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (!is_digit_in_name(tokens[i][0])) {
      if (is_word_of(dyes, tokens[i])) name.dye = tokens[i];
      name.pattern += lower_case(tokens[i]);
      continue;
    }
    name.pattern += '#';
    const bool is_apart = i > 1 && is_word_of(" _ - = ", tokens[i - 1]);
    const std::string_view word = i > 0 ? tokens[i - (is_apart ? 2 : 1)] : "#";
    const std::size_t kind =
        std::ranges::find_if(counting_words, [&](std::string_view list) { return is_word_of(list, word); }) -
        counting_words.begin();
    std::string digits(tokens[i]);
    // A depth may have a fraction, as in z=2.5.
    if (kind == counted.find('z') && i + 2 < tokens.size() && tokens[i + 1] == "." &&
        is_digit_in_name(tokens[i + 2][0])) {
      digits.append(".").append(tokens[i += 2]);
    }
    (kind < counted.size() ? name.stated[kind] : name.unnamed).push_back(parse_number<double>(digits).value_or(0));
  }
  return name;
}

using ParsedNames = std::vector<const ParsedName*>;

template <class Key>
std::size_t count_distinct(const ParsedNames& names, const Key& key) {
  std::set<std::decay_t<std::invoke_result_t<Key, const ParsedName*>>> values;
  for (const ParsedName* name : names) values.insert(std::invoke(key, name));
  return values.size();
}

std::string shown(const ParsedName* name) { return name->file->filename(); }

/// Refuses names that count in two ways at once: 1_1, 1_2, 2_1, 2_2; or left1, left2, right1, right2.
void check_one_sequence(const Location& whole, const ParsedNames& names, const Message& advice = pick_or_insist()) {
  const auto refuse = [&](const ParsedName* first, const ParsedName* second) {
    fail_file(whole, "its names vary in two ways, as in ", shown(first), " and ", shown(second),
              ", so they are not one row of slices; ", advice);
  };
  std::map<std::string_view, ParsedNames> by_pattern;
  for (const ParsedName* name : names) by_pattern[name->pattern].push_back(name);
  std::map<Numbers, const ParsedName*> seen;
  for (const auto& [pattern, alike] : by_pattern) {
    if (alike.size() < 2) continue;
    std::vector<std::size_t> varying;
    double places = 1;
    for (std::size_t i = 0; i < alike[0]->unnamed.size(); ++i) {
      const auto at = [i](const ParsedName* name) { return i < name->unnamed.size() ? name->unnamed[i] : 0; };
      const std::size_t count = count_distinct(alike, at);
      if (count > 1) varying.push_back(i);
      places *= static_cast<double>(count);
    }
    // Numbers that merely go along, as a clock does, leave most of their combinations unused.
    if (varying.size() > 1 && places < 1.5 * static_cast<double>(alike.size())) refuse(alike.front(), alike.back());
    for (const ParsedName* name : alike) {
      Numbers index;
      for (const std::size_t i : varying) index.push_back(i < name->unnamed.size() ? name->unnamed[i] : 0);
      const auto [earlier, is_new] = seen.emplace(index, name);
      if (!is_new && earlier->second->pattern != pattern) refuse(earlier->second, name);
    }
  }
}

/// Finds where a count that mostly goes up by one skips. One that mostly skips is no index, but a clock or the like.
/// Where there `are_few` files, it need go up by one only as often as it skips.
template <class Count>
void find_gaps(const ParsedNames& names, const Count& count, Arrangement& result, bool are_few = false) {
  std::map<Numbers, const ParsedName*> sorted;
  for (const ParsedName* name : names) sorted.emplace(std::invoke(count, name), name);
  std::size_t even = 0;
  std::vector<std::string> gaps;
  for (auto before = sorted.begin(), after = std::next(before); after != sorted.end(); ++before, ++after) {
    const auto [from, to] = std::ranges::mismatch(before->first, after->first);
    if (from == before->first.end() || to == after->first.end()) continue;
    if (*to - *from == 1) ++even;
    if (*to - *from > 1) gaps.push_back(shown(before->second));
  }
  if (even + (are_few ? 1 : 0) > gaps.size())
    result.before_gaps.insert(result.before_gaps.end(), gaps.begin(), gaps.end());
}

/// Sorts files into the cells of a grid whose axes their names state.
class NamedGrid {
 public:
  NamedGrid(const Location& whole, const ParsedNames& names, const Shape& slice) : whole_(whole), names_(names) {
    if (count_along('p') > 1) {
      fail_file(whole, "its names count separate positions, as in ", shown(names.front()), " and ", shown(names.back()),
                "; ", pick_or_insist());
    }
    // A time or a wavelength that each slice has to itself is a remark on that slice.
    const bool is_depth_enough = count_along('z') == names.size() && slice.length(Axis::z) == 1;
    for (const char axis : {'t', 'c', 'z'}) {
      const std::size_t count = count_along(axis);
      if (count == 1 || (axis != 'z' && is_depth_enough && count == names.size() && count > 2)) continue;
      const bool is_everywhere = std::ranges::none_of(names, [&](auto name) { return key(name, axis) == Key{}; });
      if (axis == 'z' ? !is_everywhere || slice.length(Axis::z) > 1 : !is_everywhere && is_depth_enough) continue;
      if (!is_everywhere || slice.length(axis_named(axis)) > 1) {
        fail_file(whole, "its names count ", axis == 't' ? "times" : "channels", ", but ",
                  is_everywhere ? "each file has several of its own" : "only some of them do", "; ", pick_or_insist());
      }
      axes_ += axis;
    }
    for (const ParsedName* name : names) {
      std::vector<Key> place;
      for (const char axis : axes_) place.push_back(key(name, axis));
      cells_[place].push_back(name);
    }
  }

  [[nodiscard]] bool is_stated() const { return !axes_.empty(); }

  [[nodiscard]] Arrangement arrangement(const Shape& slice) const {
    Arrangement result{axes_, {}, {}};
    std::size_t places = 1;
    for (const char axis : axes_) places *= result.lengths.emplace_back(count_along(axis));
    for (const char axis : axes_) {
      if (axis != 'c')
        find_gaps(
            names_, [axis](const ParsedName* name) { return key(name, axis).first; }, result);
    }
    const std::size_t run = cells_.begin()->second.size();
    if (run > 1) add_unnamed_axis(slice, result);
    places *= run;

    for (const auto& [place, cell] : cells_) {
      if (cell.size() > run) fail_uneven();
      for (const ParsedName* name : cell) result.files.push_back(*name->file);
      const bool is_new_dye = std::ranges::count(result.channel_names, cell[0]->dye) == 0;
      if (is_new_dye && !cell[0]->dye.empty()) result.channel_names.push_back(cell[0]->dye);
    }
    if (result.files.size() != places) keep_whole_times(places, result);
    const std::size_t c = axes_.find('c');
    if (c == std::string::npos || std::ssize(result.channel_names) != result.lengths[c]) result.channel_names.clear();
    return result;
  }

 private:
  using Key = std::pair<Numbers, std::string>;

  static Key key(const ParsedName* name, char kind) {
    return {name->stated[counted.find(kind)], kind == 'c' ? lower_case(name->dye) : ""};
  }

  [[nodiscard]] std::size_t count_along(char kind) const {
    return count_distinct(names_, [kind](const ParsedName* name) { return key(name, kind); });
  }

  /// The files of one cell lie along z, or along t if they are volumes.
  void add_unnamed_axis(const Shape& slice, Arrangement& result) const {
    const ParsedNames& first = cells_.begin()->second;
    const char axis = slice.length(Axis::z) == 1 ? 'z' : 't';
    if (axes_.find(axis) != std::string::npos || slice.length(axis_named(axis)) > 1) {
      fail_file(whole_, shown(first[0]), " and ", shown(first[1]), " have the same place on ", axes_,
                ", and their names do not say what else differs; ", pick_or_insist());
    }
    check_one_sequence(whole_, first);
    // The cells either share their numbers or each have their own.
    if (count_distinct(names_, &ParsedName::unnamed) % first.size() != 0 && names_.size() % first.size() == 0)
      fail_uneven();
    result.axes += axis;
    result.lengths.push_back(std::ssize(first));
  }

  /// An acquisition that stopped early lacks files of its last time only.
  void keep_whole_times(std::size_t places, Arrangement& result) const {
    if (axes_[0] != 't') fail_uneven();
    const std::size_t whole = places - places / result.lengths[0];
    const Key& last = cells_.rbegin()->first[0];
    const std::size_t earlier = std::ranges::count_if(names_, [&](auto name) { return key(name, 't') != last; });
    if (earlier != whole) fail_uneven();
    result.notes.push_back(text("the last time point has only ", names_.size() - whole, " of its ", places - whole,
                                " files, and is left out"));
    result.files.resize(whole);
    --result.lengths[0];
  }

  [[noreturn]] void fail_uneven() const {
    fail_file(whole_, "its names count along ", axes_, ", as in ", shown(names_.front()), " and ", shown(names_.back()),
              ", but its ", names_.size(), " files do not fill every place once; add what is missing, or ",
              pick_or_insist());
  }

  const Location& whole_;
  const ParsedNames& names_;
  std::string axes_;
  std::map<std::vector<Key>, ParsedNames> cells_;
};

}  // namespace

Arrangement in_a_row(const Location& name, std::vector<Location> files, const Shape& slice) {
  Axis axis = slice.length(Axis::z) == 1 ? Axis::z : Axis::t;
  // Bare arrays that could be colour pictures make a larger bare array, which is as much of a guess.
  if (slice.is_guess() && slice.rank() == 3) axis = Axis::c;
  if (slice.length(axis) > 1) {
    fail_file(name, "its files have both a z and a t axis, so none is left to stack them on; give one file");
  }
  return {std::string(1, letter(axis)), {std::ssize(files)}, std::move(files)};
}

Arrangement as_named(const Location& name, const std::vector<Location>& files, const Shape& slice) {
  std::vector<ParsedName> parsed(files.size());
  // The folders count too, since a pattern may match in several.
  std::ranges::transform(files, parsed.begin(), [](const Location& file) { return parsed_name(file, file.key()); });
  ParsedNames names;
  for (const ParsedName& each : parsed) names.push_back(&each);
  if (const NamedGrid grid(name, names, slice); grid.is_stated()) return grid.arrangement(slice);
  check_one_sequence(name, names);
  Arrangement row = in_a_row(name, files, slice);
  find_gaps(names, &ParsedName::unnamed, row);
  return row;
}

std::vector<Location> in_a_run(const Location& name, std::vector<Location> files, Axis axis) {
  // Programs number only the pieces after the first, as in "a.tif" and "a (1).tif".
  const auto stem_of = [](const Location& file) {
    return file.key().substr(0, file.key().find('.', file.key().rfind('/') + 1));
  };
  const auto first = std::ranges::min_element(files, {}, [&](const Location& file) { return stem_of(file).size(); });
  const std::string stem = stem_of(*first);
  const auto goes_on = [&](const Location& file) {
    return file == *first || (stem_of(file).starts_with(stem) && stem_of(file) != stem);
  };
  if (std::ranges::all_of(files, goes_on)) std::rotate(files.begin(), first, first + 1);

  std::vector<ParsedName> parsed(files.size());
  std::ranges::transform(files, parsed.begin(), [](const Location& file) { return parsed_name(file, file.key()); });
  ParsedNames names;
  for (const ParsedName& each : parsed) names.push_back(&each);
  const Message advice(
      "choose those of one image with a quoted pattern, or say what their names count, as in 'ch{c}_part{",
      letter(axis), "}.tif'");
  Arrangement row;
  for (std::size_t kind = 0; kind < counted.size(); ++kind) {
    const auto numbers = [kind](const ParsedName* each) { return each->stated[kind]; };
    if (counted[kind] == letter(axis)) {
      find_gaps(names, numbers, row, true);
    } else if (count_distinct(names, numbers) > 1 ||
               (counted[kind] == 'c' && count_distinct(names, &ParsedName::dye) > 1)) {
      fail_file(name, "its names count along more than ", letter(axis), ", as in ", shown(names.front()), " and ",
                shown(names.back()), "; ", advice);
    }
  }
  check_one_sequence(name, names, advice);
  find_gaps(names, &ParsedName::unnamed, row, true);
  if (!row.before_gaps.empty()) {
    fail_file(name, "the numbers in its names skip after ", first_few(row.before_gaps),
              ", so what follows would be out of place; add what is missing");
  }
  return files;
}

std::string name_pattern(const Location& file) { return parsed_name(file, file.filename()).pattern; }

}  // namespace tamis::io
