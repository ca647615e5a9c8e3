#include "model/data/samples.h"

#include "model/base/audience.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace binpoint {
namespace {

/// The order of axes that turns one shape into the other. Among equal lengths it keeps the axes' order.
std::vector<int> orderBetween(Shape from, const Shape& to)
{
    std::vector<int> order;
    for (const int length : to) {
        const auto axis = std::ranges::find(from, length);
        order.push_back(static_cast<int>(axis - from.begin()));
        *axis = -1;
    }
    return order;
}

std::string howToFit(const Shape& array, const Shape& sample, const Shape& wanted)
{
    if (std::ranges::is_permutation(sample, wanted)) {
        std::vector<int> order = orderBetween(sample, wanted);
        std::ranges::for_each(order, [](int& axis) { ++axis; });
        return fmt::format("it fits after a transpose: x.transpose(0, {})", fmt::join(order, ", "));
    }
    if (std::ranges::is_permutation(array, wanted))
        return fmt::format("it fits as one sample after a transpose: x.transpose({})",
                           fmt::join(orderBetween(array, wanted), ", "));
    if (std::ranges::is_permutation(withoutOnes(sample), withoutOnes(wanted)))
        return "it fits after a transpose of each sample";
    if (!array.empty() && withoutOnes({array.begin(), array.end() - 1}) == withoutOnes(wanted))
        return "it fits after a transpose that moves the samples from the last axis to axis 0";
    if (wanted.size() > 1 && sample == Shape(wanted.begin() + 1, wanted.end()))
        return fmt::format("save N samples as an array of Nx{}, or, if {} is the batch size that a Keras model was "
                           "saved with, give {} 1x{}",
                           describe(wanted), wanted[0], advice("--input-shape", "File > Input shapes"),
                           describe(sample));
    return fmt::format("save N samples as an array of Nx{}", describe(wanted));
}

} // namespace

std::vector<float> fittedValues(Array array, const WantedSamples& wanted)
{
    if (array.values.empty())
        refuse("the array holds no samples");
    const Shape sample = array.shape.empty() ? Shape{} : Shape(array.shape.begin() + 1, array.shape.end());
    for (const Shape& shape : {withoutOnes(sample), withoutOnes(array.shape)})
        if (shape == withoutOnes(wanted.shape) || shape == Shape{wanted.size()})
            return std::move(array.values);
    refuse("the array is {}, but input '{}' takes samples of {}; {}", describe(array.shape), wanted.input,
           describe(wanted.shape), howToFit(array.shape, sample, wanted.shape));
}

} // namespace binpoint
