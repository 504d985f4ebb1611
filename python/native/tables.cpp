#include "tables.hpp"

#include <nanobind/ndarray.h>

#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace tamis::python {

namespace {

/// The array takes the numbers over.
template <class Number>
nb::object column_of(std::vector<Number>& numbers) {
  using Numbers = std::vector<Number>;
  auto taken = std::make_unique<Numbers>(std::move(numbers));
  // An empty array needs an address too.
  taken->reserve(1);
  const nb::capsule owner(taken.get(), [](void* kept) noexcept { delete static_cast<Numbers*>(kept); });
  Numbers& kept = *taken.release();
  const nb::ndarray<nb::numpy, Number> array(kept.data(), {kept.size()}, owner);
  // By name, since the buffer's type is NumPy's "long long", which it does not print as its usual integer.
  const char* const dtype = std::is_floating_point_v<Number> ? "float64"
                            : std::is_signed_v<Number>       ? "int64"
                                                             : "uint64";
  return nb::cast(array, nb::rv_policy::reference).attr("view")(dtype);
}

nb::object column_of(std::vector<std::string>& texts) {
  return nb::module_::import_("numpy").attr("array")(to_list(texts), "str");
}

}  // namespace

nb::object table_to_python(std::optional<Table> table) {
  if (!table) return nb::none();
  nb::dict columns;
  for (Column& column : table->columns) {
    columns[to_str(column.name)] = std::visit([](auto& values) { return column_of(values); }, column.values);
  }
  return columns;
}

nb::tuple report_to_python(Report report) {
  nb::list findings;
  for (const auto& [operation, table] : report.findings) {
    findings.append(nb::make_tuple(to_str(operation), table_to_python(table)));
  }
  return nb::make_tuple(table_to_python(std::move(report.table)), findings, to_list(report.notes));
}

}  // namespace tamis::python
