// The functions of tamis.h.

#include <array>
#include <cstdio>
#include <cstring>
#include <new>

#include "capi/layout.hpp"
#include "capi/words.hpp"
#include "core/fail.hpp"
#include "core/overloaded.hpp"
#include "core/resources.hpp"
#include "tamis/functions.hpp"
#include "tamis/plan.hpp"
#include "text/context_options.hpp"

using namespace tamis;
using namespace tamis::capi;

struct tamis_context {
  Context context;
};

struct tamis_plan {
  Plan plan;
  tamis_layout input;
  tamis_layout output;
};

struct tamis_table {
  Table table;
};

struct tamis_array {
  Array array;
};

namespace {

// Of fixed size, so that keeping a message cannot itself fail.
thread_local std::array<char, 1024> last_error{};

int failed(tamis_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

template <class Work>
int guarded(const Work& work) noexcept {
  try {
    work();
    return TAMIS_OK;
  } catch (const ArgumentError& error) {
    return failed(TAMIS_ARGUMENT_ERROR, error.what());
  } catch (const MemoryError& error) {
    return failed(TAMIS_MEMORY_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return failed(TAMIS_MEMORY_ERROR, "out of host memory");
  } catch (const DeviceError& error) {
    return failed(TAMIS_DEVICE_ERROR, error.what());
  } catch (const std::exception& error) {
    return failed(TAMIS_OTHER_ERROR, error.what());
  } catch (...) {
    return failed(TAMIS_OTHER_ERROR, "an unknown error");
  }
}

/// The handle is null after a failure, so it is always safe to destroy.
template <class Handle, class Make>
int create(Handle** created, const Make& make) noexcept {
  return guarded([&] {
    required(created, "created") = nullptr;
    *created = std::make_unique<Handle>(make()).release();
  });
}

Context context_of(const tamis_context* context) { return context != nullptr ? context->context : Context(); }

Pad pad_of(const char* pad) {
  const Pipeline pipeline = parse_request(&required(pad, "pad"), nullptr).pipeline;
  const Pad* only = pipeline.size() == 1 ? pipeline.front().get_if<Pad>() : nullptr;
  if (only == nullptr) fail<ArgumentError>("'", pad, "' is not a single pad, such as 'pad --width 8'");
  return *only;
}

}  // namespace

const char* tamis_version() { return version(); }

const char* tamis_last_error() { return last_error.data(); }

int tamis_gpu_count(int32_t* count) {
  return guarded([&] { required(count, "count") = count_gpus(); });
}

int tamis_layout_init(tamis_layout* layout, const char* axes, const int64_t* shape, int32_t dtype) {
  return guarded([&] {
    const std::span lengths(&required(shape, "shape"), std::strlen(&required(axes, "axes")));
    required(layout, "layout") = layout_of({Shape(axes, lengths), dtype_of(dtype)}, Device::cpu());
  });
}

int tamis_layout_bytes(const tamis_layout* layout, int64_t* bytes) {
  return guarded([&] { required(bytes, "bytes") = description_of(required(layout, "layout")).bytes(); });
}

int tamis_apply(const char* operations, const tamis_names* names, const tamis_layout* in_layout, const void* in,
                const tamis_layout* out_layout, void* out, const tamis_context* context) {
  return guarded([&] {
    const tamis_layout& input = required(in_layout, "in_layout");
    const Request request = parse_request(operations, names);
    ConstView from = view_of(input, in);
    from.description.content = request.content;
    tamis::apply(from, view_of(out_layout != nullptr ? *out_layout : input, out), request.pipeline,
                 context_of(context));
  });
}

int tamis_copy(const tamis_layout* from_layout, const void* from, const tamis_layout* to_layout, void* to,
               const tamis_context* context) {
  return guarded([&] {
    copy(view_of(required(from_layout, "from_layout"), from), view_of(required(to_layout, "to_layout"), to),
         context_of(context));
  });
}

int tamis_pad_in_place(const char* pad, tamis_layout* layout, void* data, int64_t capacity_bytes,
                       const tamis_context* context) {
  return guarded([&] {
    const View array = view_of(required(layout, "layout"), data);
    *layout =
        layout_of(pad_in_place(array, capacity_bytes, pad_of(pad), context_of(context)).description, array.device);
  });
}

int tamis_fill_border(const char* pad, const tamis_layout* layout, void* data, const tamis_context* context) {
  return guarded([&] {
    const Pad options = pad_of(pad);
    if (!options.to.empty() || !options.multiple_of.empty() || options.fft || options.place || options.dtype) {
      fail<ArgumentError>("tamis_fill_border takes only --width, --border and --value");
    }
    fill_border(view_of(required(layout, "layout"), data), {options.width, options.border, options.value},
                context_of(context));
  });
}

int tamis_context_create(const char* options, tamis_context** created) {
  return create(created, [&] {
    return tamis_context{Context(syntax::parse_context_options(options != nullptr ? options : ""))};
  });
}

int tamis_context_with_stream(const tamis_context* context, void* stream, tamis_context** created) {
  return create(created, [&] { return tamis_context{context_of(context).with_stream(stream)}; });
}

int tamis_context_synchronize(const tamis_context* context, int32_t device) {
  return guarded([&] { context_of(context).synchronize(device_of(device)); });
}

void tamis_context_destroy(tamis_context* context) { delete context; }

int tamis_names_create(tamis_names** created) {
  return create(created, [] { return tamis_names{}; });
}

int tamis_names_add(tamis_names* names, const char* name, const tamis_layout* layout, const void* data) {
  return guarded([&] {
    tamis_names::Entry entry{description_of(required(layout, "layout")), std::nullopt};
    if (data != nullptr) entry.samples = copy(view_of(*layout, data), Device::cpu());
    required(names, "names").entries.insert_or_assign(&required(name, "name"), std::move(entry));
  });
}

int tamis_names_lend(tamis_names* names, const char* name, const tamis_layout* layout, void* data) {
  return guarded([&] {
    const View view = view_of(required(layout, "layout"), &required(static_cast<char*>(data), "data"));
    required(names, "names")
        .entries.insert_or_assign(&required(name, "name"), tamis_names::Entry{view.description, {}, view});
  });
}

void tamis_names_destroy(tamis_names* names) { delete names; }

int tamis_plan_create(const char* operations, const tamis_names* names, const tamis_layout* input,
                      tamis_plan** created) {
  return create(created, [&] {
    const Request request = parse_request(operations, names);
    Description image = description_of(required(input, "input"));
    image.content = request.content;
    const Plan plan(image, request.pipeline);
    return tamis_plan{plan, *input, layout_of(plan.output(), device_of(input->device))};
  });
}

int tamis_plan_create_for(const char* operations, const tamis_names* names, const tamis_layout* input, const void* data,
                          const tamis_context* context, tamis_plan** created) {
  return create(created, [&] {
    const Request request = parse_request(operations, names);
    ConstView samples = view_of(required(input, "input"), data);
    samples.description.content = request.content;
    const Plan plan(samples.description, resolved(samples, request.pipeline, context_of(context)));
    return tamis_plan{plan, *input, layout_of(plan.output(), samples.device)};
  });
}

int tamis_plan_output(const tamis_plan* plan, tamis_layout* output) {
  return guarded([&] { required(output, "output") = required(plan, "plan").output; });
}

int tamis_plan_scratch_bytes(const tamis_plan* plan, const tamis_context* context, int64_t* bytes) {
  return guarded([&] {
    const tamis_plan& own = required(plan, "plan");
    required(bytes, "bytes") = own.plan.scratch_bytes(device_of(own.input.device), context_of(context));
  });
}

int tamis_plan_run(const tamis_plan* plan, const tamis_layout* in_layout, const void* in,
                   const tamis_layout* out_layout, void* out, const tamis_context* context) {
  return guarded([&] {
    const tamis_plan& own = required(plan, "plan");
    own.plan.run(view_of(in_layout != nullptr ? *in_layout : own.input, in),
                 view_of(out_layout != nullptr ? *out_layout : own.output, out), context_of(context));
  });
}

int tamis_plan_tabulate(const tamis_plan* plan, const tamis_layout* in_layout, const void* in,
                        const tamis_layout* out_layout, void* out, const tamis_context* context,
                        tamis_table** created) {
  return create(created, [&] {
    const tamis_plan& own = required(plan, "plan");
    const ConstView from = view_of(in_layout != nullptr ? *in_layout : own.input, in);
    if (own.plan.gives_table())
      return tamis_table{own.plan.tabulate(from, context_of(context)).table.value_or(Table())};
    const Report report = own.plan.run_and_report(from, view_of(out_layout != nullptr ? *out_layout : own.output, out),
                                                  context_of(context));
    return tamis_table{report.findings.empty() ? Table() : report.findings.back().table};
  });
}

void tamis_plan_destroy(tamis_plan* plan) { delete plan; }

int tamis_table_size(const tamis_table* table, int64_t* rows, int32_t* columns) {
  return guarded([&] {
    required(rows, "rows") = required(table, "table").table.rows();
    required(columns, "columns") = static_cast<int32_t>(table->table.columns.size());
  });
}

int tamis_table_column(const tamis_table* table, int32_t column, const char** name, int32_t* dtype,
                       const void** values) {
  return guarded([&] {
    const std::vector<Column>& columns = required(table, "table").table.columns;
    if (column < 0 || column >= std::ssize(columns)) {
      fail<ArgumentError>("there is no column ", column, "; the table has ", columns.size(), ", counted from 0");
    }
    const Overloaded type{
        [](const std::vector<std::int64_t>&) { return TAMIS_INT64; },
        [](const std::vector<std::uint64_t>&) { return TAMIS_UINT64; },
        [](const std::vector<double>&) { return TAMIS_FLOAT64; },
        [](const std::vector<std::string>&) -> tamis_dtype { fail<ArgumentError>("the column holds text"); }};
    required(dtype, "dtype") = std::visit(type, columns[column].values);
    required(name, "name") = columns[column].name.c_str();
    required(values, "values") =
        std::visit([](const auto& held) -> const void* { return held.data(); }, columns[column].values);
  });
}

void tamis_table_destroy(tamis_table* table) { delete table; }

int tamis_array_create(const tamis_layout* layout, tamis_array** created) {
  return create(created, [&] {
    const tamis_layout& own = required(layout, "layout");
    return tamis_array{Array(description_of(own), device_of(own.device))};
  });
}

void* tamis_array_data(const tamis_array* array) { return array != nullptr ? array->array.data() : nullptr; }

int tamis_array_pad(tamis_array* array, const char* pad, tamis_layout* padded, const tamis_context* context) {
  return guarded([&] {
    Array& own = required(array, "array").array;
    tamis_layout& layout = required(padded, "padded");
    pad_in_place(own, pad_of(pad), context_of(context));
    layout = layout_of(own.description(), own.device());
  });
}

void tamis_array_destroy(tamis_array* array) { delete array; }
