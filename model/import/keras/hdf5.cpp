#include "model/import/keras/hdf5.h"

#include "model/base/error.h"
#include "model/base/limits.h"
#include "model/import/keras/isolated.h"

#include <QByteArray>
#include <QDataStream>
#include <hdf5.h>

#include <algorithm>

namespace binpoint::keras {
namespace {

[[noreturn]] void refuseDamaged()
{
    refuse("the HDF5 data is damaged or cut short");
}

template <class Result>
Result checked(Result result)
{
    if (result < 0)
        refuseDamaged();
    return result;
}

/// Owns any HDF5 identifier.
class Handle {
public:
    explicit Handle(hid_t id) : m_id(checked(id)) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() { H5Idec_ref(m_id); }

    operator hid_t() const { return m_id; }

private:
    hid_t m_id;
};

using Names = std::vector<std::string>;

/// Every link below the root but soft and external ones. The library enters each group once, so cycles do no harm.
Names hardLinks(hid_t file)
{
    Names paths;
    const auto collect = [](hid_t, const char* path, const H5L_info_t* link, void* list) {
        if (link->type == H5L_TYPE_HARD)
            static_cast<Names*>(list)->emplace_back(path);
        return 0;
    };
    checked(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, collect, &paths));
    return paths;
}

class Reader {
public:
    explicit Reader(std::size_t fileBytes) : m_fileBytes(fileBytes) {}

    Hdf5Contents read(hid_t file) &&
    {
        readAttributes(file, {});
        for (const std::string& link : hardLinks(file)) {
            if (link.starts_with("optimizer"))
                continue;
            std::string path = link;
            std::ranges::replace(path, '\\', '/'); // as Keras 2 writes them on Windows
            const Handle object(H5Oopen(file, link.c_str(), H5P_DEFAULT));
            if (H5Iget_type(object) == H5I_DATASET)
                readArray(object, path);
            else
                readAttributes(object, path);
        }
        return std::move(m_contents);
    }

private:
    void spend(std::int64_t bytes)
    {
        m_bytesRead += bytes;
        if (m_bytesRead > limits::modelBytes)
            refuse("the weights unpack to more than {} MiB", limits::modelBytes >> 20);
    }

    void readArray(hid_t dataset, const std::string& path)
    {
        const Handle creation(H5Dget_create_plist(dataset));
        if (H5Pget_external_count(creation) != 0 || H5Pget_layout(creation) == H5D_VIRTUAL)
            refuse("'{}' keeps its values in another file, and Binpoint reads only the model's own", path);
        const H5T_class_t kind = H5Tget_class(Handle(H5Dget_type(dataset)));
        if (kind != H5T_FLOAT && kind != H5T_INTEGER)
            return;

        const Handle space(H5Dget_space(dataset));
        std::vector<hsize_t> extents(checked(H5Sget_simple_extent_ndims(space)));
        checked(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
        Array array;
        for (const hsize_t extent : extents)
            array.shape.push_back(static_cast<int>(std::min<hsize_t>(extent, limits::tensorElements + 1)));
        const std::int64_t count = elementCount(array.shape);
        if (count > limits::tensorElements)
            refuse("'{}' has more than {} elements", path, limits::tensorElements);
        spend(count * std::int64_t{sizeof(float)});
        array.values.resize(count);
        if (count > 0)
            checked(H5Dread(dataset, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, array.values.data()));
        m_contents.arrays[path] = std::move(array);
    }

    void readAttributes(hid_t object, const std::string& path)
    {
        for (const std::string name : {"keras_version", "model_config", "layer_names", "weight_names"}) {
            readAttribute(object, name, m_contents.attributes[{path, name}]);
            // Keras cuts a list that is too long for one attribute into numbered pieces.
            for (int piece = 0;
                 readAttribute(object, name + std::to_string(piece), m_contents.attributes[{path, name}]);)
                ++piece;
        }
    }

    /// Appends the attribute's texts, and tells whether it exists.
    bool readAttribute(hid_t object, const std::string& name, Names& texts)
    {
        if (checked(H5Aexists(object, name.c_str())) == 0)
            return false;
        const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
        const Handle type(H5Aget_type(attribute));
        if (H5Tget_class(type) != H5T_STRING)
            return true;
        const auto count =
            static_cast<std::size_t>(checked(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)))));
        const std::size_t width = H5Tget_size(type);
        if (width == 0 || count > m_fileBytes / width)
            refuseDamaged();

        if (H5Tis_variable_str(type) > 0) {
            std::vector<char*> pointers(count);
            checked(H5Aread(attribute, type, pointers.data()));
            for (char* text : pointers) {
                texts.emplace_back(text ? text : "");
                H5free_memory(text);
            }
        } else {
            std::string buffer(count * width, '\0');
            checked(H5Aread(attribute, type, buffer.data()));
            for (std::size_t i = 0; i < count; ++i)
                texts.emplace_back(buffer.substr(i * width, width).c_str());
        }
        return true;
    }

    Hdf5Contents m_contents;
    std::size_t m_fileBytes;
    std::int64_t m_bytesRead = 0;
};

Hdf5Contents readWithLibrary(std::string_view bytes)
{
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    H5PLset_loading_state(0);

    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_fapl_core(access, 1 << 16, false));
    checked(H5Pset_file_image(access, const_cast<char*>(bytes.data()), bytes.size()));
    // The library wants a name, and one that no file on disk has.
    const Handle file(H5Fopen("binpoint:/model in memory", H5F_ACC_RDONLY, access));
    return Reader(bytes.size()).read(file);
}

template <class List>
void put(QDataStream& stream, const List& list)
{
    stream << QByteArray::fromRawData(reinterpret_cast<const char*>(list.data()), list.size() * sizeof(list[0]));
}

template <class List>
List take(QDataStream& stream)
{
    QByteArray bytes;
    stream >> bytes;
    List list;
    list.resize(bytes.size() / sizeof(list[0]));
    std::ranges::copy(bytes, reinterpret_cast<char*>(list.data()));
    return list;
}

/// A record for each array, and one for each text of an attribute.
std::string packed(const Hdf5Contents& contents)
{
    QByteArray bytes;
    QDataStream stream(&bytes, QDataStream::WriteOnly);
    for (const auto& [path, array] : contents.arrays) {
        put(stream << true, path);
        put(stream, array.shape);
        put(stream, array.values);
    }
    for (const auto& [key, texts] : contents.attributes) {
        for (const std::string& text : texts) {
            put(stream << false, key.first);
            put(stream, key.second);
            put(stream, text);
        }
    }
    return bytes.toStdString();
}

Hdf5Contents unpacked(const std::string& bytes)
{
    Hdf5Contents contents;
    for (QDataStream stream(QByteArray::fromRawData(bytes.data(), std::ssize(bytes))); !stream.atEnd();) {
        bool isArray = false;
        const auto path = take<std::string>(stream >> isArray);
        if (isArray) {
            contents.arrays[path] = {take<Shape>(stream), take<std::vector<float>>(stream)};
        } else {
            Names& texts = contents.attributes[{path, take<std::string>(stream)}];
            texts.push_back(take<std::string>(stream));
        }
    }
    return contents;
}

/// The library crashes or loops for ever on some damaged files.
const IsolatedWork hdf5Reading([](std::string_view bytes) { return packed(readWithLibrary(bytes)); });

} // namespace

std::vector<std::string> Hdf5Contents::texts(const std::string& path, const std::string& name) const
{
    const auto found = attributes.find({path, name});
    return found == attributes.end() ? Names{} : found->second;
}

bool isHdf5(std::string_view bytes)
{
    return bytes.starts_with("\x89HDF\r\n\x1a\n");
}

Hdf5Contents readHdf5(std::string_view bytes)
{
    const int seconds = 5 + static_cast<int>(bytes.size() >> 22);
    const std::optional<std::string> answer = hdf5Reading.run(bytes, seconds);
    if (!answer)
        refuseDamaged();
    return unpacked(*answer);
}

} // namespace binpoint::keras
