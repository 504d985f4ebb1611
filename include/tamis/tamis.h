/* The C interface. Link with -ltamis. docs/c.md has examples.
 *
 * Operations are written as the command takes them: "gaussian --sigma 2 then resize --scale 0.5".
 * Among them, --labels or --no-labels says what the input holds.
 * A function that returns `int` returns a `tamis_status`. None prints or exits.
 * A null context means the default one. Any number of threads may use a context or a plan at once. */
#ifndef TAMIS_H
#define TAMIS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using) */

enum tamis_status {
  TAMIS_OK = 0,
  /* The request is wrong or past a limit. Nothing was changed. */
  TAMIS_ARGUMENT_ERROR = 1,
  /* Host memory, device memory or a budget is too small. */
  TAMIS_MEMORY_ERROR = 2,
  /* There is no such GPU, driver or cuFFT, or CUDA reported a failure. */
  TAMIS_DEVICE_ERROR = 3,
  TAMIS_OTHER_ERROR = 4
};

enum tamis_dtype {
  TAMIS_UINT8 = 1,
  TAMIS_INT8 = 2,
  TAMIS_UINT16 = 3,
  TAMIS_INT16 = 4,
  TAMIS_UINT32 = 5,
  TAMIS_INT32 = 6,
  TAMIS_UINT64 = 7,
  TAMIS_INT64 = 8,
  TAMIS_FLOAT32 = 9,
  TAMIS_FLOAT64 = 10,
  TAMIS_FLOAT16 = 11,
  TAMIS_BFLOAT16 = 12,
  TAMIS_COMPLEX64 = 13,
  TAMIS_COMPLEX128 = 14
};

/* GPU number n is TAMIS_CUDA + n. */
enum tamis_device { TAMIS_CPU = 0, TAMIS_CUDA = 1 };

enum tamis_unit {
  TAMIS_NO_UNIT = 0,
  TAMIS_ANGSTROM = 1,
  TAMIS_NM = 2,
  TAMIS_UM = 3,
  TAMIS_MM = 4,
  TAMIS_CM = 5,
  TAMIS_M = 6
};

/* Everything about an array except its address. Only `axes`, `shape` and `dtype` are required; zero in the
 * other fields means dense host memory with no geometry. The lists have one entry for each axis. */
typedef struct tamis_layout {
  /* One to five of the letters tczyx, slowest first, and then a zero. */
  char axes[8];
  int64_t shape[5];
  /* A tamis_dtype. */
  int32_t dtype;
  /* A tamis_device: where the memory is. */
  int32_t device;
  /* They may be negative. All zeros mean densely packed, with the last axis fastest. */
  int64_t strides_bytes[5];
  /* The distance between samples; zero where it is not known. */
  double spacing[5];
  /* The centre of the first sample, on the spatial axes; it counts only if `has_origin` is not zero. */
  double origin[5];
  int32_t has_origin;
  /* A tamis_unit, of `spacing` and `origin`. */
  int32_t unit;
} tamis_layout;

typedef struct tamis_context tamis_context;
typedef struct tamis_names tamis_names;
typedef struct tamis_plan tamis_plan;
typedef struct tamis_array tamis_array;
typedef struct tamis_table tamis_table;

/* NOLINTEND(modernize-use-using) */

/* Such as "0.1.0". */
const char* tamis_version(void);

/* Why this thread's last failed call failed. The text lasts until its next failure. */
const char* tamis_last_error(void);

/* It starts CUDA if there is a driver; without one the count is zero. */
int tamis_gpu_count(int32_t* count);

/* Describes dense host memory. `shape` has one length for each letter of `axes`. */
int tamis_layout_init(tamis_layout* layout, const char* axes, const int64_t* shape, int32_t dtype);

/* The size of the samples when densely packed. */
int tamis_layout_bytes(const tamis_layout* layout, int64_t* bytes);

/* Runs `operations`, and gives a result of `out_layout`'s type. A null `out_layout` means `in_layout`.
 * Both arrays lie on the same device. `out` may be `in`, with the same layout; any other overlap is refused.
 * With device memory the work is queued on the context's stream, and the call does not wait for it. */
int tamis_apply(const char* operations, const tamis_names* names, const tamis_layout* in_layout, const void* in,
                const tamis_layout* out_layout, void* out, const tamis_context* context);

/* Copies between arrays of one shape and type, on any devices and with any strides. */
int tamis_copy(const tamis_layout* from_layout, const void* from, const tamis_layout* to_layout, void* to,
               const tamis_context* context);

/* Runs a single "pad ..." on a dense array at the start of a buffer of `capacity_bytes`, and updates `layout`. */
int tamis_pad_in_place(const char* pad, tamis_layout* layout, void* data, int64_t capacity_bytes,
                       const tamis_context* context);

/* Fills the margins that a single "pad --width ..." names from the rest of the array. */
int tamis_fill_border(const char* pad, const tamis_layout* layout, void* data, const tamis_context* context);

/* A context owns threads, caches and scratch. `options` holds any of the command's --device, --threads, --memory and
 * --device-memory, or is null. Every `destroy` function accepts null. */
int tamis_context_create(const char* options, tamis_context** created);
/* Shares the resources of `context`, and queues GPU work on `stream`, a cudaStream_t. */
int tamis_context_with_stream(const tamis_context* context, void* stream, tamis_context** created);
/* Waits for the work queued on the context's stream on `device`. */
int tamis_context_synchronize(const tamis_context* context, int32_t device);
void tamis_context_destroy(tamis_context* context);

/* Names stand where the command takes files: "convolve --kernel psf", "resize --like scan". */
int tamis_names_create(tamis_names** created);
/* Takes a copy. For --like the layout is enough, and `data` may be null. */
int tamis_names_add(tamis_names* names, const char* name, const tamis_layout* layout, const void* data);
/* Takes no copy: the samples may be on any device, and must outlive every plan that names them. This is the way to give
 * a large second input, as in "subtract --by dark", and memory for "save" to write to. */
int tamis_names_lend(tamis_names* names, const char* name, const tamis_layout* layout, void* data);
void tamis_names_destroy(tamis_names* names);

/* A plan is worked out once for one kind of input, to run many times. It does not need `names` to last. */
int tamis_plan_create(const char* operations, const tamis_names* names, const tamis_layout* input,
                      tamis_plan** created);
/* The same for operations whose result's shape depends on the samples, as with "crop --nonzero". It finds the shape
 * from those at `data`, and the plan keeps to it whatever it is run on. */
int tamis_plan_create_for(const char* operations, const tamis_names* names, const tamis_layout* input, const void* data,
                          const tamis_context* context, tamis_plan** created);
/* The result's shape, type and geometry, dense and on the input's device. */
int tamis_plan_output(const tamis_plan* plan, tamis_layout* output);
/* The memory that a run on the input's device takes beyond the two arrays. */
int tamis_plan_scratch_bytes(const tamis_plan* plan, const tamis_context* context, int64_t* bytes);
/* As tamis_apply. Null layouts mean the plan's own; others may differ from those in strides and device. */
int tamis_plan_run(const tamis_plan* plan, const tamis_layout* in_layout, const void* in,
                   const tamis_layout* out_layout, void* out, const tamis_context* context);
/* Runs a plan that ends in a table, for which `out` is null. For any other plan it is tamis_plan_run, and the table is
 * what the last operation found out about the image, such as its threshold, or has no columns. */
int tamis_plan_tabulate(const tamis_plan* plan, const tamis_layout* in_layout, const void* in,
                        const tamis_layout* out_layout, void* out, const tamis_context* context, tamis_table** created);
void tamis_plan_destroy(tamis_plan* plan);

int tamis_table_size(const tamis_table* table, int64_t* rows, int32_t* columns);
/* A column's name, its tamis_dtype (int64, uint64 or float64) and its values, which last as long as the table. */
int tamis_table_column(const tamis_table* table, int32_t column, const char** name, int32_t* dtype,
                       const void** values);
void tamis_table_destroy(tamis_table* table);

/* Allocates dense samples on the layout's device, and leaves them unset. */
int tamis_array_create(const tamis_layout* layout, tamis_array** created);
void* tamis_array_data(const tamis_array* array);
/* Grows the array and runs a single "pad ..." with no second copy. Its address may change. */
int tamis_array_pad(tamis_array* array, const char* pad, tamis_layout* padded, const tamis_context* context);
void tamis_array_destroy(tamis_array* array);

#ifdef __cplusplus
}
#endif

#endif
