// The DICOM attributes that Tamis uses.
#pragma once

#include <array>
#include <cstdint>

namespace tamis::io::dicom {

struct Tag {
  std::uint16_t group;
  std::uint16_t element;
  /// The value representation, which a file with implicit ones leaves to a dictionary.
  const char* representation;
  const char* name;
};

namespace tag {

inline constexpr Tag meta_group_length{0x0002, 0x0000, "UL", "FileMetaInformationGroupLength"};
inline constexpr Tag media_storage_sop_class_uid{0x0002, 0x0002, "UI", "MediaStorageSOPClassUID"};
inline constexpr Tag transfer_syntax_uid{0x0002, 0x0010, "UI", "TransferSyntaxUID"};
inline constexpr Tag specific_character_set{0x0008, 0x0005, "CS", "SpecificCharacterSet"};
inline constexpr Tag image_type{0x0008, 0x0008, "CS", "ImageType"};
inline constexpr Tag sop_class_uid{0x0008, 0x0016, "UI", "SOPClassUID"};
inline constexpr Tag acquisition_date{0x0008, 0x0022, "DA", "AcquisitionDate"};
inline constexpr Tag acquisition_date_time{0x0008, 0x002a, "DT", "AcquisitionDateTime"};
inline constexpr Tag acquisition_time{0x0008, 0x0032, "TM", "AcquisitionTime"};
inline constexpr Tag modality{0x0008, 0x0060, "CS", "Modality"};
inline constexpr Tag series_description{0x0008, 0x103e, "LO", "SeriesDescription"};
inline constexpr Tag frame_type{0x0008, 0x9007, "CS", "FrameType"};
inline constexpr Tag complex_image_component{0x0008, 0x9208, "CS", "ComplexImageComponent"};
inline constexpr Tag scanning_sequence{0x0018, 0x0020, "CS", "ScanningSequence"};
inline constexpr Tag slice_thickness{0x0018, 0x0050, "DS", "SliceThickness"};
inline constexpr Tag kvp{0x0018, 0x0060, "DS", "KVP"};
inline constexpr Tag repetition_time{0x0018, 0x0080, "DS", "RepetitionTime"};
inline constexpr Tag echo_time{0x0018, 0x0081, "DS", "EchoTime"};
inline constexpr Tag inversion_time{0x0018, 0x0082, "DS", "InversionTime"};
inline constexpr Tag echo_numbers{0x0018, 0x0086, "IS", "EchoNumbers"};
inline constexpr Tag spacing_between_slices{0x0018, 0x0088, "DS", "SpacingBetweenSlices"};
inline constexpr Tag protocol_name{0x0018, 0x1030, "LO", "ProtocolName"};
inline constexpr Tag trigger_time{0x0018, 0x1060, "DS", "TriggerTime"};
inline constexpr Tag frame_time{0x0018, 0x1063, "DS", "FrameTime"};
inline constexpr Tag frame_time_vector{0x0018, 0x1065, "DS", "FrameTimeVector"};
inline constexpr Tag imager_pixel_spacing{0x0018, 0x1164, "DS", "ImagerPixelSpacing"};
inline constexpr Tag actual_frame_duration{0x0018, 0x1242, "IS", "ActualFrameDuration"};
inline constexpr Tag flip_angle{0x0018, 0x1314, "DS", "FlipAngle"};
inline constexpr Tag positioner_primary_angle{0x0018, 0x1510, "DS", "PositionerPrimaryAngle"};
inline constexpr Tag slice_location_vector{0x0018, 0x2005, "DS", "SliceLocationVector"};
inline constexpr Tag nominal_scanned_pixel_spacing{0x0018, 0x2010, "DS", "NominalScannedPixelSpacing"};
inline constexpr Tag sequence_of_ultrasound_regions{0x0018, 0x6011, "SQ", "SequenceOfUltrasoundRegions"};
inline constexpr Tag region_location_max_x1{0x0018, 0x601c, "UL", "RegionLocationMaxX1"};
inline constexpr Tag physical_units_x_direction{0x0018, 0x6024, "US", "PhysicalUnitsXDirection"};
inline constexpr Tag physical_units_y_direction{0x0018, 0x6026, "US", "PhysicalUnitsYDirection"};
inline constexpr Tag physical_delta_x{0x0018, 0x602c, "FD", "PhysicalDeltaX"};
inline constexpr Tag physical_delta_y{0x0018, 0x602e, "FD", "PhysicalDeltaY"};
inline constexpr Tag echo_planar_pulse_sequence{0x0018, 0x9018, "CS", "EchoPlanarPulseSequence"};
inline constexpr Tag frame_acquisition_date_time{0x0018, 0x9074, "DT", "FrameAcquisitionDateTime"};
inline constexpr Tag diffusion_gradient_direction_sequence{0x0018, 0x9076, "SQ", "DiffusionGradientDirectionSequence"};
inline constexpr Tag inversion_times{0x0018, 0x9079, "FD", "InversionTimes"};
inline constexpr Tag effective_echo_time{0x0018, 0x9082, "FD", "EffectiveEchoTime"};
inline constexpr Tag diffusion_b_value{0x0018, 0x9087, "FD", "DiffusionBValue"};
inline constexpr Tag diffusion_gradient_orientation{0x0018, 0x9089, "FD", "DiffusionGradientOrientation"};
inline constexpr Tag mr_timing_and_related_parameters_sequence{0x0018, 0x9112, "SQ",
                                                               "MRTimingAndRelatedParametersSequence"};
inline constexpr Tag mr_echo_sequence{0x0018, 0x9114, "SQ", "MREchoSequence"};
inline constexpr Tag mr_modifier_sequence{0x0018, 0x9115, "SQ", "MRModifierSequence"};
inline constexpr Tag mr_diffusion_sequence{0x0018, 0x9117, "SQ", "MRDiffusionSequence"};
inline constexpr Tag cardiac_synchronization_sequence{0x0018, 0x9118, "SQ", "CardiacSynchronizationSequence"};
inline constexpr Tag frame_reference_date_time{0x0018, 0x9151, "DT", "FrameReferenceDateTime"};
inline constexpr Tag mr_image_frame_type_sequence{0x0018, 0x9226, "SQ", "MRImageFrameTypeSequence"};
inline constexpr Tag ctx_ray_details_sequence{0x0018, 0x9325, "SQ", "CTXRayDetailsSequence"};
inline constexpr Tag series_instance_uid{0x0020, 0x000e, "UI", "SeriesInstanceUID"};
inline constexpr Tag series_number{0x0020, 0x0011, "IS", "SeriesNumber"};
inline constexpr Tag acquisition_number{0x0020, 0x0012, "IS", "AcquisitionNumber"};
inline constexpr Tag instance_number{0x0020, 0x0013, "IS", "InstanceNumber"};
inline constexpr Tag image_position_patient{0x0020, 0x0032, "DS", "ImagePositionPatient"};
inline constexpr Tag image_orientation_patient{0x0020, 0x0037, "DS", "ImageOrientationPatient"};
inline constexpr Tag temporal_position_identifier{0x0020, 0x0100, "IS", "TemporalPositionIdentifier"};
inline constexpr Tag temporal_resolution{0x0020, 0x0110, "DS", "TemporalResolution"};
inline constexpr Tag slice_location{0x0020, 0x1041, "DS", "SliceLocation"};
inline constexpr Tag stack_id{0x0020, 0x9056, "SH", "StackID"};
inline constexpr Tag in_stack_position_number{0x0020, 0x9057, "UL", "InStackPositionNumber"};
inline constexpr Tag frame_content_sequence{0x0020, 0x9111, "SQ", "FrameContentSequence"};
inline constexpr Tag plane_position_sequence{0x0020, 0x9113, "SQ", "PlanePositionSequence"};
inline constexpr Tag plane_orientation_sequence{0x0020, 0x9116, "SQ", "PlaneOrientationSequence"};
inline constexpr Tag temporal_position_index{0x0020, 0x9128, "UL", "TemporalPositionIndex"};
inline constexpr Tag nominal_cardiac_trigger_delay_time{0x0020, 0x9153, "FD", "NominalCardiacTriggerDelayTime"};
inline constexpr Tag frame_acquisition_number{0x0020, 0x9156, "US", "FrameAcquisitionNumber"};
inline constexpr Tag dimension_index_values{0x0020, 0x9157, "UL", "DimensionIndexValues"};
inline constexpr Tag concatenation_uid{0x0020, 0x9161, "UI", "ConcatenationUID"};
inline constexpr Tag dimension_index_pointer{0x0020, 0x9165, "AT", "DimensionIndexPointer"};
inline constexpr Tag dimension_index_sequence{0x0020, 0x9222, "SQ", "DimensionIndexSequence"};
inline constexpr Tag concatenation_frame_offset_number{0x0020, 0x9228, "UL", "ConcatenationFrameOffsetNumber"};
inline constexpr Tag nominal_percentage_of_cardiac_phase{0x0020, 0x9241, "FL", "NominalPercentageOfCardiacPhase"};
inline constexpr Tag nominal_percentage_of_respiratory_phase{0x0020, 0x9245, "FL",
                                                             "NominalPercentageOfRespiratoryPhase"};
inline constexpr Tag nominal_respiratory_trigger_delay_time{0x0020, 0x9255, "FD", "NominalRespiratoryTriggerDelayTime"};
inline constexpr Tag image_position_volume{0x0020, 0x9301, "FD", "ImagePositionVolume"};
inline constexpr Tag temporal_position_time_offset{0x0020, 0x930d, "FD", "TemporalPositionTimeOffset"};
inline constexpr Tag plane_position_volume_sequence{0x0020, 0x930e, "SQ", "PlanePositionVolumeSequence"};
inline constexpr Tag temporal_position_sequence{0x0020, 0x9310, "SQ", "TemporalPositionSequence"};
inline constexpr Tag samples_per_pixel{0x0028, 0x0002, "US", "SamplesPerPixel"};
inline constexpr Tag photometric_interpretation{0x0028, 0x0004, "CS", "PhotometricInterpretation"};
inline constexpr Tag planar_configuration{0x0028, 0x0006, "US", "PlanarConfiguration"};
inline constexpr Tag number_of_frames{0x0028, 0x0008, "IS", "NumberOfFrames"};
inline constexpr Tag frame_increment_pointer{0x0028, 0x0009, "AT", "FrameIncrementPointer"};
inline constexpr Tag rows{0x0028, 0x0010, "US", "Rows"};
inline constexpr Tag columns{0x0028, 0x0011, "US", "Columns"};
inline constexpr Tag pixel_spacing{0x0028, 0x0030, "DS", "PixelSpacing"};
inline constexpr Tag bits_allocated{0x0028, 0x0100, "US", "BitsAllocated"};
inline constexpr Tag bits_stored{0x0028, 0x0101, "US", "BitsStored"};
inline constexpr Tag high_bit{0x0028, 0x0102, "US", "HighBit"};
inline constexpr Tag pixel_representation{0x0028, 0x0103, "US", "PixelRepresentation"};
inline constexpr Tag window_center{0x0028, 0x1050, "DS", "WindowCenter"};
inline constexpr Tag window_width{0x0028, 0x1051, "DS", "WindowWidth"};
inline constexpr Tag rescale_intercept{0x0028, 0x1052, "DS", "RescaleIntercept"};
inline constexpr Tag rescale_slope{0x0028, 0x1053, "DS", "RescaleSlope"};
inline constexpr Tag voilut_function{0x0028, 0x1056, "CS", "VOILUTFunction"};
inline constexpr Tag red_palette_descriptor{0x0028, 0x1101, "US", "RedPaletteColorLookupTableDescriptor"};
inline constexpr Tag red_palette_data{0x0028, 0x1201, "OW", "RedPaletteColorLookupTableData"};
inline constexpr Tag green_palette_data{0x0028, 0x1202, "OW", "GreenPaletteColorLookupTableData"};
inline constexpr Tag blue_palette_data{0x0028, 0x1203, "OW", "BluePaletteColorLookupTableData"};
inline constexpr Tag segmented_red_palette_data{0x0028, 0x1221, "OW", "SegmentedRedPaletteColorLookupTableData"};
inline constexpr Tag segmented_green_palette_data{0x0028, 0x1222, "OW", "SegmentedGreenPaletteColorLookupTableData"};
inline constexpr Tag segmented_blue_palette_data{0x0028, 0x1223, "OW", "SegmentedBluePaletteColorLookupTableData"};
inline constexpr Tag modality_lut_sequence{0x0028, 0x3000, "SQ", "ModalityLUTSequence"};
inline constexpr Tag lut_descriptor{0x0028, 0x3002, "US", "LUTDescriptor"};
inline constexpr Tag lut_data{0x0028, 0x3006, "OW", "LUTData"};
inline constexpr Tag pixel_measures_sequence{0x0028, 0x9110, "SQ", "PixelMeasuresSequence"};
inline constexpr Tag frame_voilut_sequence{0x0028, 0x9132, "SQ", "FrameVOILUTSequence"};
inline constexpr Tag pixel_value_transformation_sequence{0x0028, 0x9145, "SQ", "PixelValueTransformationSequence"};
inline constexpr Tag frame_pixel_data_properties_sequence{0x0028, 0x9443, "SQ", "FramePixelDataPropertiesSequence"};
inline constexpr Tag real_world_value_mapping_sequence{0x0040, 0x9096, "SQ", "RealWorldValueMappingSequence"};
inline constexpr Tag real_world_value_first_value_mapped{0x0040, 0x9216, "xs", "RealWorldValueFirstValueMapped"};
inline constexpr Tag real_world_value_intercept{0x0040, 0x9224, "FD", "RealWorldValueIntercept"};
inline constexpr Tag real_world_value_slope{0x0040, 0x9225, "FD", "RealWorldValueSlope"};
inline constexpr Tag total_pixel_matrix_columns{0x0048, 0x0006, "UL", "TotalPixelMatrixColumns"};
inline constexpr Tag energy_window_vector{0x0054, 0x0010, "US", "EnergyWindowVector"};
inline constexpr Tag detector_vector{0x0054, 0x0020, "US", "DetectorVector"};
inline constexpr Tag detector_information_sequence{0x0054, 0x0022, "SQ", "DetectorInformationSequence"};
inline constexpr Tag phase_vector{0x0054, 0x0030, "US", "PhaseVector"};
inline constexpr Tag phase_information_sequence{0x0054, 0x0032, "SQ", "PhaseInformationSequence"};
inline constexpr Tag number_of_frames_in_phase{0x0054, 0x0033, "US", "NumberOfFramesInPhase"};
inline constexpr Tag phase_delay{0x0054, 0x0036, "IS", "PhaseDelay"};
inline constexpr Tag pause_between_frames{0x0054, 0x0038, "IS", "PauseBetweenFrames"};
inline constexpr Tag rotation_vector{0x0054, 0x0050, "US", "RotationVector"};
inline constexpr Tag rr_interval_vector{0x0054, 0x0060, "US", "RRIntervalVector"};
inline constexpr Tag gated_information_sequence{0x0054, 0x0062, "SQ", "GatedInformationSequence"};
inline constexpr Tag data_information_sequence{0x0054, 0x0063, "SQ", "DataInformationSequence"};
inline constexpr Tag time_slot_vector{0x0054, 0x0070, "US", "TimeSlotVector"};
inline constexpr Tag slice_vector{0x0054, 0x0080, "US", "SliceVector"};
inline constexpr Tag angular_view_vector{0x0054, 0x0090, "US", "AngularViewVector"};
inline constexpr Tag time_slice_vector{0x0054, 0x0100, "US", "TimeSliceVector"};
inline constexpr Tag frame_reference_time{0x0054, 0x1300, "DS", "FrameReferenceTime"};
inline constexpr Tag segmentation_type{0x0062, 0x0001, "CS", "SegmentationType"};
inline constexpr Tag segment_sequence{0x0062, 0x0002, "SQ", "SegmentSequence"};
inline constexpr Tag segment_number{0x0062, 0x0004, "US", "SegmentNumber"};
inline constexpr Tag segment_label{0x0062, 0x0005, "LO", "SegmentLabel"};
inline constexpr Tag segment_identification_sequence{0x0062, 0x000a, "SQ", "SegmentIdentificationSequence"};
inline constexpr Tag referenced_segment_number{0x0062, 0x000b, "US", "ReferencedSegmentNumber"};
inline constexpr Tag maximum_fractional_value{0x0062, 0x000e, "US", "MaximumFractionalValue"};
inline constexpr Tag image_plane_pixel_spacing{0x3002, 0x0011, "DS", "ImagePlanePixelSpacing"};
inline constexpr Tag grid_frame_offset_vector{0x3004, 0x000c, "DS", "GridFrameOffsetVector"};
inline constexpr Tag dose_grid_scaling{0x3004, 0x000e, "DS", "DoseGridScaling"};
inline constexpr Tag shared_functional_groups_sequence{0x5200, 0x9229, "SQ", "SharedFunctionalGroupsSequence"};
inline constexpr Tag per_frame_functional_groups_sequence{0x5200, 0x9230, "SQ", "PerFrameFunctionalGroupsSequence"};
inline constexpr Tag float_pixel_data{0x7fe0, 0x0008, "OF", "FloatPixelData"};
inline constexpr Tag double_float_pixel_data{0x7fe0, 0x0009, "OD", "DoubleFloatPixelData"};
inline constexpr Tag pixel_data{0x7fe0, 0x0010, "px", "PixelData"};

/// DCMTK is told of these, so that its dictionary file need not be installed.
// clang-format off
inline constexpr std::array all{
    meta_group_length, media_storage_sop_class_uid, transfer_syntax_uid, specific_character_set, image_type,
    sop_class_uid, acquisition_date, acquisition_date_time, acquisition_time, modality, series_description, frame_type,
    complex_image_component, scanning_sequence, slice_thickness, kvp, repetition_time, echo_time, inversion_time,
    echo_numbers, spacing_between_slices, protocol_name, trigger_time, frame_time, frame_time_vector,
    imager_pixel_spacing, actual_frame_duration, flip_angle, positioner_primary_angle, slice_location_vector,
    nominal_scanned_pixel_spacing, sequence_of_ultrasound_regions, region_location_max_x1, physical_units_x_direction,
    physical_units_y_direction, physical_delta_x, physical_delta_y, echo_planar_pulse_sequence,
    frame_acquisition_date_time, diffusion_gradient_direction_sequence, inversion_times, effective_echo_time,
    diffusion_b_value, diffusion_gradient_orientation, mr_timing_and_related_parameters_sequence, mr_echo_sequence,
    mr_modifier_sequence, mr_diffusion_sequence, cardiac_synchronization_sequence, frame_reference_date_time,
    mr_image_frame_type_sequence, ctx_ray_details_sequence, series_instance_uid, series_number, acquisition_number,
    instance_number, image_position_patient, image_orientation_patient, temporal_position_identifier,
    temporal_resolution, slice_location, stack_id, in_stack_position_number, frame_content_sequence,
    plane_position_sequence, plane_orientation_sequence, temporal_position_index, nominal_cardiac_trigger_delay_time,
    frame_acquisition_number, dimension_index_values, concatenation_uid, dimension_index_pointer,
    dimension_index_sequence, concatenation_frame_offset_number, nominal_percentage_of_cardiac_phase,
    nominal_percentage_of_respiratory_phase, nominal_respiratory_trigger_delay_time, image_position_volume,
    temporal_position_time_offset, plane_position_volume_sequence, temporal_position_sequence, samples_per_pixel,
    photometric_interpretation, planar_configuration, number_of_frames, frame_increment_pointer, rows, columns,
    pixel_spacing, bits_allocated, bits_stored, high_bit, pixel_representation, window_center, window_width,
    rescale_intercept, rescale_slope, voilut_function, red_palette_descriptor, red_palette_data, green_palette_data,
    blue_palette_data, segmented_red_palette_data, segmented_green_palette_data, segmented_blue_palette_data,
    modality_lut_sequence, lut_descriptor, lut_data, pixel_measures_sequence,
    frame_voilut_sequence, pixel_value_transformation_sequence, frame_pixel_data_properties_sequence,
    real_world_value_mapping_sequence, real_world_value_first_value_mapped, real_world_value_intercept,
    real_world_value_slope, total_pixel_matrix_columns, energy_window_vector, detector_vector,
    detector_information_sequence, phase_vector, phase_information_sequence, number_of_frames_in_phase, phase_delay,
    pause_between_frames, rotation_vector, rr_interval_vector, gated_information_sequence, data_information_sequence,
    time_slot_vector, slice_vector, angular_view_vector, time_slice_vector, frame_reference_time, segmentation_type,
    segment_sequence, segment_number, segment_label, segment_identification_sequence, referenced_segment_number,
    maximum_fractional_value, image_plane_pixel_spacing, grid_frame_offset_vector, dose_grid_scaling,
    shared_functional_groups_sequence, per_frame_functional_groups_sequence, float_pixel_data, double_float_pixel_data,
    pixel_data};
// clang-format on

}  // namespace tag

}  // namespace tamis::io::dicom
