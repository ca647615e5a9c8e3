#include "codegen/nnef/tensor_file.h"

#include "model/data/number_type.h"

#include <algorithm>

namespace binpoint::nnef_export {

std::string tensorFile(const interchange::Tensor& tensor)
{
    enum Field { Magic, DataBytes, Rank, Extents, Bits = Extents + 8, ItemType, FieldCount = 32 };
    enum Item : quint32 { Float = 0, QuantizedUnsigned = 2, QuantizedSigned = 3, Signed = 4 };

    const int bits = tensor.grid ? tensor.grid->bits : 32;
    const std::string data = tensor.grid || tensor.isIndex ? tensor.integerBytes(bits) : tensor.floatBytes();
    std::vector<quint32> header(FieldCount);
    header[Magic] = 0x0001'EF4E; // with the version, 1.0
    header[DataBytes] = static_cast<quint32>(data.size());
    header[Rank] = static_cast<quint32>(tensor.shape.size());
    std::ranges::copy(tensor.shape, header.begin() + Extents);
    header[Bits] = bits;
    if (tensor.grid)
        header[ItemType] = tensor.grid->isSigned ? QuantizedSigned : QuantizedUnsigned;
    else
        header[ItemType] = tensor.isIndex ? Signed : Float;
    return littleEndianBytes(header) + data;
}

} // namespace binpoint::nnef_export
