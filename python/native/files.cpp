// Reading, writing and streaming files.
#include "files.hpp"

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "api/adapters.hpp"
#include "arrays.hpp"
#include "bindings.hpp"
#include "core/judge.hpp"
#include "core/made_by.hpp"
#include "description.hpp"
#include "formats.hpp"
#include "gil.hpp"
#include "options.hpp"
#include "plan/given_array.hpp"
#include "tables.hpp"
#include "text/credit.hpp"

namespace tamis::python {

namespace {

/// An `Image` may say more of a file's samples than the file does, or name its axes otherwise.
class DescribedSource final : public Source {
 public:
  DescribedSource(std::shared_ptr<Source> file, Description description)
      : file_(std::move(file)), description_(std::move(description)) {}

  [[nodiscard]] const Description& description() const override { return description_; }
  [[nodiscard]] Access access() const override { return file_->access(); }
  void read(const Index& start, const View& into) override {
    View renamed = into;
    renamed.description.shape = Shape(file_->description().shape.letters(), into.shape().lengths());
    file_->read(start, renamed);
  }

 private:
  std::shared_ptr<Source> file_;
  Description description_;
};

const Formats& formats() {
  nb::module_::import_(formats_module);
  const void* const table = PyCapsule_Import(formats_capsule, 0);
  if (table == nullptr) throw nb::python_error();
  return *static_cast<const Formats*>(table);
}

std::filesystem::path path_of(nb::handle value) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(value.ptr(), static_cast<void*>(&encoded)) == 0) throw nb::python_error();
  return nb::steal<nb::bytes>(encoded).c_str();
}

ReadOptions read_options(const std::filesystem::path& path, const nb::dict& values, const Context& context) {
  ReadOptions reading;
  const Options options(values, [&] { return formats().open(path, reading, context)->description().shape; });
  options.read("axes", reading.axes);
  options.read("labels", reading.labels);
  if (const nb::object series = options["series"]; !series.is_none()) {
    naming("series", [&] {
      reading.series =
          nb::isinstance<nb::str>(series) ? converted<std::string>(series) : text(converted<std::int64_t>(series));
    });
  }
  options.read("level", reading.level);
  options.read("join", reading.join);
  options.read("palette", reading.palette);
  options.read("shape", reading.shape);
  options.read("input_dtype", reading.dtype);
  options.read("offset", reading.offset);
  options.read("input_spacing", reading.spacing);  // Last, since a sequence follows the axes that the rest give.
  return reading;
}

WriteOptions write_options(const nb::dict& values, const Options::ShapeOf& shape = {}) {
  const Options options(values, shape);
  WriteOptions writing;
  options.read("overwrite", writing.overwrite);
  options.read("compression", writing.compression);
  options.read("quality", writing.quality);
  options.read("chunks", writing.chunks);
  options.read("shards", writing.shards);
  if (const nb::object version = options["ome_version"]; !version.is_none()) {
    writing.ome_version = converted<std::string>(nb::str(nb::handle(version)));
  }
  if (options["levels"].equal(nb::str("auto"))) {
    writing.levels = 0;
  } else {
    options.read("levels", writing.levels);
    if (writing.levels.value_or(1) < 1) fail<ArgumentError>("levels must be 1 or more, or 'auto'");
  }
  return writing;
}

OpenFile open_file(nb::handle name, const nb::dict& values, const Context& context) {
  const auto path = path_of(name);
  const ReadOptions options = read_options(path, values, context);
  const auto open = formats().open;
  const WithoutGil released;
  return {open(path, options, context), context};
}

nb::list list_file(nb::handle name, const nb::dict& values, const Context& context) {
  const auto path = path_of(name);
  const ReadOptions options = read_options(path, values, context);
  const std::vector<Series> found = [&, list = formats().list_series] {
    const WithoutGil released;
    return list(path, options, context);
  }();
  nb::list all;
  for (const auto& [title, description, problem, levels] : found) {
    all.append(nb::make_tuple(to_str(title), description ? nb::object(to_python(*description)) : nb::none(),
                              to_str(problem), levels));
  }
  return all;
}

nb::tuple read_file(nb::handle name, const nb::dict& values, const Context& base, bool as_weights) {
  const OpenFile file = open_file(name, values, base);
  if (as_weights) require_room_for_given(path_of(name).string(), file.source->description(), base);
  const Array image = [&, read = formats().read_whole] {
    const WithoutGil released;
    return read(*file.source, for_call(base));
  }();
  return nb::make_tuple(to_numpy(image), to_python(image.description()), to_list(file.source->notes()));
}

void write_file(nb::handle name, const Samples& samples, nb::handle fields, const nb::dict& values, const Context& base,
                std::uintptr_t stream) {
  const auto path = path_of(name);
  const View image = view_of(samples, description_of(fields, values));
  const WriteOptions options = write_options(values, [&] { return image.shape(); });
  // Unlike an operation, this waits for the GPU, so Ctrl-C applies there too.
  const Context context = for_call(for_call(base, image.device, stream));
  const auto write = formats().write;
  const WithoutGil released;
  write(path, image, options, context);
}

void read_region(const OpenFile& file, const nb::tuple& start, const Samples& to) {
  const Description& whole = file.source->description();
  const View out = view_of(to, {Shape(whole.shape.letters(), {to.shape_ptr(), to.ndim()}), whole.dtype});
  Index first{};
  for (std::size_t i = 0; i < whole.shape.rank(); ++i) first[i] = nb::cast<std::int64_t>(start[i]);
  const WithoutGil released;
  file.source->read(first, out);
}

nb::list rows_to_python(const Matrix& matrix) {
  nb::list rows;
  for (const std::vector<double>& row : matrix) {
    nb::list numbers;
    for (const double number : row) numbers.append(number);
    rows.append(numbers);
  }
  return rows;
}

/// A table needs no `name`.
nb::tuple stream_file(const OpenFile& file, const PythonPlan& through, nb::handle name, const nb::dict& values) {
  const std::filesystem::path path = name.is_none() ? "" : path_of(name);
  const Plan& plan = through.plan;
  const WriteOptions options = write_options(values, [&] { return plan.output().shape; });
  const Description output = with_made_by(plan.output(), syntax::credit_for(through.pipeline));
  return report_to_python([&, &library = formats(), is_named = !name.is_none()] {
    const WithoutGil released;
    const Context context = for_call(file.context);
    const auto source = file.described(plan.input());
    if (!plan.gives_table()) {
      return plan.run(*source, *library.create(path, output, options, file.context), context);
    }
    if (is_named) library.check_table_path(path, options.overwrite);
    Report report = plan.tabulate(*source, context);
    if (is_named && report.table) library.write_table(path, *report.table, options.overwrite);
    return report;
  }());
}

nb::tuple fill_array(const OpenFile& file, const PythonPlan& through, const Samples& to) {
  const View out = view_of(to, through.plan.output());
  return report_to_python([&] {
    const WithoutGil released;
    ViewImage sink(out, file.context);
    return through.plan.run(*file.described(through.plan.input()), sink, for_call(file.context));
  }());
}

/// `Image::content`, once the samples have been looked at.
template <class Looked>
nb::object judged_content(Looked& samples) {
  const Content content = [&] {
    const WithoutGil released;
    return judged(samples).content;
  }();
  return content == Content::unstated ? nb::none() : nb::object(to_str(name_of(content)));
}

}  // namespace

std::shared_ptr<Source> OpenFile::described(Description description) const {
  return std::make_shared<DescribedSource>(source, std::move(description));
}

Destination destination_of(nb::handle file, const Context& context) {
  return [path = path_of(file.attr("path")), options = write_options(nb::cast<nb::dict>(file.attr("options"))), context,
          create = formats().create](const Description& image) { return create(path, image, options, context); };
}

void bind_files(nb::module_& module) {
  using namespace nb::literals;
  module.def("list_series", list_file);
  module.def("read", read_file);
  module.def("write", write_file);
  module.def("try_creating",
             [](nb::handle file, nb::handle image) { destination_of(file, {})(description_of(image)); });
  module.def("judged", [](const Samples& samples, nb::handle image) {
    const ConstView view = view_of(samples, description_of(image));
    return judged_content(view);
  });
  module.def("read_table", [](nb::handle name) { return table_to_python(formats().read_table(path_of(name))); });
  module.def("read_matrix", [](nb::handle name) { return rows_to_python(formats().read_matrix(path_of(name))); });
  module.def("read_transform",
             [](nb::handle name) { return rows_to_python(formats().read_transform(path_of(name)).rows); });
  nb::class_<OpenFile>(module, "Source")
      .def("__init__", [](OpenFile* self, nb::handle name, const nb::dict& values,
                          const Context& context) { new (self) OpenFile(open_file(name, values, context)); })
      .def_prop_ro("description", [](const OpenFile& self) { return to_python(self.source->description()); })
      .def_prop_ro("notes", [](const OpenFile& self) { return to_list(self.source->notes()); })
      .def("read", read_region)
      .def("judged", [](const OpenFile& self) { return judged_content(*self.source); })
      .def("fill", fill_array)
      .def("stream", stream_file, "plan"_a, "path"_a.none(), "options"_a);
}

}  // namespace tamis::python
