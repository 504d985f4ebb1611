name: tamis
display_name: Tamis
contributions:
  commands:
    - id: tamis.get_reader
      title: Open with Tamis
      python_name: tamis._napari:get_reader
    - id: tamis.write_channels
      title: Save images with Tamis
      python_name: tamis._napari:write_channels
    - id: tamis.write_labels
      title: Save labels with Tamis
      python_name: tamis._napari:write_labels
  readers:
    - command: tamis.get_reader
      accepts_directories: true
      filename_patterns:
        ["*.tif", "*.tiff", "*.btf", "*.tf8", "*.lsm", "*.qptiff", "*.svs", "*.zarr", "*.n5", "*.czi", "*.nd2", "*.lif",
         "*.h5", "*.hdf5", "*.ims", "*.xml", "*.nii", "*.nii.gz", "*.hdr", "*.img", "*.nrrd", "*.nhdr", "*.mha", "*.mhd",
         "*.mrc", "*.mrcs", "*.map", "*.rec", "*.st", "*.dcm", "*.png", "*.jpg", "*.jpeg", "*.pgm", "*.ppm", "*.pnm", "*.npy"]
  writers:
    - command: tamis.write_channels
      display_name: Tamis
      layer_types: ["image+"]
      filename_extensions: &written
        [".ome.tif", ".ome.tiff", ".tif", ".tiff", ".ome.zarr", ".zarr", ".nii.gz", ".nii", ".nrrd", ".nhdr", ".mha",
         ".mhd", ".mrc", ".png", ".jpg", ".jpeg", ".pgm", ".ppm", ".npy"]
    - command: tamis.write_labels
      display_name: Tamis
      layer_types: ["labels"]
      filename_extensions: *written
