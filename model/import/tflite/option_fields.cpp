#include "model/import/tflite/option_fields.h"

#include <map>

namespace binpoint::tflite {
namespace {

struct OptionField {
    OptionField(const char* name, bool harmless = false) : name(name), harmless(harmless) {}

    const char* name;
    bool harmless;
};

/// The tensors' shapes or types say the same.
OptionField implied(const char* name)
{
    return {name, true};
}

/// It changes only how a quantized kernel rounds.
OptionField rounding(const char* name)
{
    return {name, true};
}

/// By the table's number in the union, its fields in order, under the names that TensorFlow Lite gives them.
const std::map<int, std::vector<OptionField>>& optionFields()
{
    const char* const activation = "fused_activation_function";
    static const std::map<int, std::vector<OptionField>> tables{
        {1,
         {"padding", "stride_w", "stride_h", activation, "dilation_w_factor", "dilation_h_factor",
          implied("quantized_bias_type")}},
        {2,
         {"padding", "stride_w", "stride_h", implied("depth_multiplier"), activation, "dilation_w_factor",
          "dilation_h_factor"}},
        {5, {"padding", "stride_w", "stride_h", "filter_width", "filter_height", activation}},
        {6, {"rank", activation, rounding("asymmetric_quantize_inputs")}},
        {8,
         {activation, "weights_format", "keep_num_dims", rounding("asymmetric_quantize_inputs"),
          implied("quantized_bias_type")}},
        {9, {"beta"}},
        {10, {"axis", activation}},
        {11, {activation, rounding("pot_scale_int16")}},
        {12, {activation}},
        {15, {implied("new_height"), implied("new_width"), "align_corners", "half_pixel_centers"}},
        {17, {implied("new_shape")}},
        {19, {"block_size"}},
        {21, {activation}},
        {23, {"axis", "batch_dims"}},
        {27, {"keep_dims"}},
        {28, {activation, rounding("pot_scale_int16")}},
        {29, {activation}},
        {30, {"squeeze_dims"}},
        {32, {"begin_mask", "end_mask", "ellipsis_mask", "new_axis_mask", "shrink_axis_mask", "offset"}},
        {35, {implied("num_splits")}},
        {37, {implied("in_data_type"), implied("out_data_type")}},
        {40, {implied("output_type")}},
        {49, {"padding", "stride_w", "stride_h", activation, implied("quantized_bias_type")}},
        {55, {implied("out_type")}},
        {57, {implied("output_type")}},
        {59, {implied("values_count"), "axis"}},
        {64, {implied("num"), "axis"}},
        {71,
         {activation, "cell_clip", "proj_clip", "time_major", rounding("asymmetric_quantize_inputs"),
          "diagonal_recurrent_tensors"}},
        {74, {"align_corners", "half_pixel_centers"}},
        {75, {"alpha"}},
        {77, {"mode"}},
        {79, {implied("num_splits")}},
        {93, {"cond_subgraph_index", "body_subgraph_index"}},
        {94, {"block_size"}},
        {101, {"adj_x", "adj_y", rounding("asymmetric_quantize_inputs")}},
        {103, {"init_subgraph_index"}},
        {106,
         {"padding", "stride_d", "stride_w", "stride_h", activation, "dilation_d_factor", "dilation_w_factor",
          "dilation_h_factor"}},
        {111, {"container", "shared_name"}},
        {116, {"approximate"}},
    };
    return tables;
}

} // namespace

void refuseUnreadOptions(const TfliteFile& file, const schema::Operator& op, schema::Options read)
{
    const auto table = optionFields().find(static_cast<int>(op.options_type()));
    for (const int field : file.setOptionFields(op)) {
        if (table == optionFields().end() || field >= std::ssize(table->second))
            refuse("field {} of its options (table {} of BuiltinOptions) is not supported", field,
                   static_cast<int>(op.options_type()));
        if (read != op.options_type() && !table->second[field].harmless)
            refuse("its option {} is not supported", table->second[field].name);
    }
}

} // namespace binpoint::tflite
