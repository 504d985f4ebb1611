#include "formats.hpp"

#include <Python.h>

PyMODINIT_FUNC PyInit__formats() {
  using namespace tamis::python;
  static Formats table{tamis::open,        tamis::create,           tamis::list_series, tamis::io::read_whole,
                       tamis::write,       tamis::check_table_path, tamis::write_table, tamis::read_table,
                       tamis::read_matrix, tamis::read_transform};
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, formats_module};
  PyObject* module = PyModule_Create(&definition);
  if (module == nullptr) return nullptr;
  PyObject* const capsule = PyCapsule_New(&table, formats_capsule, nullptr);
  if (PyModule_AddObjectRef(module, "table", capsule) != 0) Py_CLEAR(module);
  Py_XDECREF(capsule);
  return module;
}
