// The page that lists every operation with its options.
#include <optional>
#include <string>
#include <string_view>

#include "pages.hpp"
#include "prose.hpp"
#include "text/keywords.hpp"

namespace tamis::generate {

namespace {

constexpr std::string_view page_head = R"(# Reference

Every operation, with its options as the command and Python spell them. In C++ they are the members of the struct in
`<tamis/ops/NAME.hpp>`, and C takes the command's words. [operations.md](operations.md) has the rules that they share;
[command.md](command.md) and [python.md](python.md) have the options that every operation takes.

`make reference` writes this page from the declarations in `src/ops`.

| Operation | Result |
|---|---|
)";

std::string cell(std::string_view words) { return replaced(words, '|', "\\|"); }

std::string row_of(const Declaration& declaration, const Option& option) {
  const std::optional<std::string> fallback = default_of(declaration, option);
  const bool is_cleared = option.kind == ValueKind::flag && fallback == "True";
  std::string words = text("--", is_cleared ? "no-" : "", option.name);
  std::string keyword = syntax::keyword_of(option.name);
  std::string meaning = meaning_of(option, '`');
  if (option.kind == ValueKind::flag) {
    keyword += is_cleared ? "=False" : "=True";
    if (is_cleared) meaning = "Turns off: " + meaning;
  } else {
    words += text(' ', option.placeholder);
    if (fallback && option.use != Option::Use::required) keyword += '=' + *fallback;
  }
  if (option.use == Option::Use::required) meaning += " Required.";
  return text("| `", cell(words), "` | `", keyword, "` | ", cell(meaning), " |\n");
}

std::string section_of(const Declaration& declaration) {
  std::string lines = text("\n## ", declaration.name, "\n\n");
  lines += wrapped(text(declaration.summary, ". ", declaration.details));
  if (!declaration.options.empty()) lines += "\n| Command | Python | Meaning |\n|---|---|---|\n";
  for (const Option& option : declaration.options) lines += row_of(declaration, option);
  if (!declaration.finding.empty()) {
    lines +=
        text("| `--table FILE` | `findings={}` | ", cell(declaration.finding), ". Python fills the dict instead. |\n");
  }
  lines += "\n```\n";
  for (const std::string_view example : declaration.examples) {
    lines += text("$ tamis ", declaration.name, ' ', example, '\n');
  }
  return text(lines, indented(declaration.doctest, ""), "```\n");
}

}  // namespace

std::string reference_page() {
  std::string page(page_head);
  for (const Declaration& each : declarations()) {
    page += text("| [`", each.name, "`](#", each.name, ") | ", cell(each.summary), " |\n");
  }
  for (const Declaration& each : declarations()) page += section_of(each);
  return page;
}

}  // namespace tamis::generate
