#include "io/zarr/attributes.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "io/metadata/words.hpp"

namespace tamis::io::zarr {

namespace {

constexpr const char* record_format = "OME-Zarr";

constexpr std::array node_documents{"zarr.json", ".zgroup", ".zarray", ".zattrs"};

Json attributes_in(const Location& folder) {
  prefetch_documents(folder);
  const Json node(folder / "zarr.json");
  return node ? node["attributes"] : Json(folder / ".zattrs");
}

}  // namespace

void prefetch_documents(const Location& folder) {
  if (!folder.store().is_remote()) return;
  for (const char* const name : node_documents) folder.store().prefetch((folder / name).key());
}

bool is_store(const Location& folder) {
  prefetch_documents(folder);
  return std::ranges::any_of(node_documents, [&](const char* name) { return (folder / name).is_file(); });
}

bool is_document(std::string_view name) {
  // The last is a copy of the others in a hierarchy.
  return std::ranges::count(node_documents, name) > 0 || name == ".zmetadata";
}

Attributes::Attributes(const Location& folder) : all_(attributes_in(folder)) {}

Json Attributes::operator[](const char* key) const { return all_["ome"][key] ? all_["ome"][key] : all_[key]; }

std::vector<Record> Attributes::foreign() const {
  std::vector<Record> records;
  for (const Json& object : {all_, all_["ome"]}) {
    const bool has_version = static_cast<bool>(object["multiscales"]);
    add_records(records, top_place, object,
                {"ome", "multiscales", "omero", "image-label", own_attribute, "_ARRAY_DIMENSIONS",
                 has_version ? "version" : "ome"},
                {});
  }
  return records;
}

std::string inner_key(const Json& stated) {
  std::string key = normal_key(stated.string());
  if (key.empty() || key.starts_with('/') || key == ".." || key.starts_with("../"))
    stated.refuse("a folder in the store");
  return key;
}

Record make_record(std::string_view place, std::string_view name, std::string value, const Aspects& describes) {
  return {record_format, text(place, '/', name), std::move(value), describes};
}

void add_records(std::vector<Record>& records, std::string_view place, const Json& object,
                 std::initializer_list<std::string_view> understood, const Aspects& describes) {
  for (const std::string& name : object.keys()) {
    if (std::ranges::count(understood, name) > 0) continue;
    records.push_back(make_record(place, name, object[name.c_str()].printed(), describes));
  }
}

std::optional<double> recorded_number(const Records& records, std::string_view place, std::string_view name) {
  const Record* const record = records.find(record_format, text(place, '/', name));
  return record != nullptr ? parse_number<double>(record->value) : std::nullopt;
}

void restore_records(const Records& records, std::string_view place, JsonValue& object) {
  const std::string prefix = text(place, '/');
  for (const Record& record : records.all()) {
    if (record.format != record_format || !record.key.starts_with(prefix)) continue;
    object.set(record.key.substr(prefix.size()), JsonValue::parsed(record.value));
  }
}

}  // namespace tamis::io::zarr
