// The attributes of a Zarr group or array, and the records in which those that Tamis does not interpret travel.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/metadata/json.hpp"
#include "io/metadata/json_value.hpp"
#include "tamis/records.hpp"

namespace tamis::io::zarr {

/// OME-Zarr 0.4 and 0.5 have no place for an orientation or for colour, so those go in an attribute of this name.
inline constexpr const char* own_attribute = "tamis";

/// Has a remote store fetch all that may describe this folder, at once and ahead of need.
void prefetch_documents(const Location& folder);

/// Whether a folder is a Zarr group or array.
bool is_store(const Location& folder);

/// Whether a file of this name describes the group or array that it lies in.
bool is_document(std::string_view name);

class Attributes {
 public:
  explicit Attributes(const Location& folder);

  /// OME-Zarr 0.5 has its own under "ome", and others beside that.
  Json operator[](const char* key) const;

  /// Records for all that describe neither an OME image nor the array itself.
  [[nodiscard]] std::vector<Record> foreign() const;

 private:
  Json all_;
};

/// A key that `stated` gives within a group. It refuses one that leads out.
std::string inner_key(const Json& stated);

/// A record's key is the `place` of an object in the attributes, a slash, and the name of a member. Its value is JSON.
Record make_record(std::string_view place, std::string_view name, std::string value, const Aspects& describes);

/// Adds one for each member of `object` that is not among those `understood`.
void add_records(std::vector<Record>& records, std::string_view place, const Json& object,
                 std::initializer_list<std::string_view> understood, const Aspects& describes);

std::optional<double> recorded_number(const Records& records, std::string_view place, std::string_view name);

/// Sets the members of `object` that were recorded at `place`.
void restore_records(const Records& records, std::string_view place, JsonValue& object);

/// The place of the attributes themselves.
inline constexpr std::string_view top_place = "attributes";

}  // namespace tamis::io::zarr
