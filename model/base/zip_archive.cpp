#include "model/base/zip_archive.h"

#include "model/base/error.h"

#include <zip.h>

#include <array>

namespace binpoint {
namespace {

using Source = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;

Source bufferSource(std::string_view bytes)
{
    Source source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), zip_source_free);
    if (!source)
        throw std::bad_alloc();
    return source;
}

/// The archive takes a reference of its own to the source.
zip_t* openArchive(const Source& source, int flags)
{
    zip_error_t error;
    zip_error_init(&error);
    zip_t* archive = zip_open_from_source(source.get(), flags, &error);
    const std::string reason = zip_error_strerror(&error);
    zip_error_fini(&error);
    if (!archive)
        refuse("the ZIP archive is damaged or cut short ({})", reason);
    zip_source_keep(source.get());
    return archive;
}

void addMember(zip_t* archive, const ZipMember& member)
{
    Source source = bufferSource(member.bytes);
    const zip_int64_t index = zip_file_add(archive, member.name.c_str(), source.get(), ZIP_FL_ENC_UTF_8);
    if (index < 0)
        refuse("'{}' cannot be put in an archive: {}", member.name, zip_strerror(archive));
    static_cast<void>(source.release()); // now the archive's
    constexpr zip_uint16_t firstOfJanuary1980 = 0x21;
    zip_file_set_dostime(archive, index, 0, firstOfJanuary1980, 0);
    zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
}

} // namespace

bool isZip(std::string_view bytes)
{
    return bytes.starts_with("PK\3\4") || bytes.starts_with("PK\5\6");
}

ZipArchive::ZipArchive(std::string_view bytes) : m_archive(openArchive(bufferSource(bytes), ZIP_RDONLY), zip_discard) {}

std::vector<std::string> ZipArchive::names() const
{
    std::vector<std::string> names;
    for (zip_int64_t i = 0; i < zip_get_num_entries(m_archive.get(), 0); ++i)
        if (const char* name = zip_get_name(m_archive.get(), i, 0))
            names.emplace_back(name);
    return names;
}

bool ZipArchive::contains(const std::string& name) const
{
    return zip_name_locate(m_archive.get(), name.c_str(), 0) >= 0;
}

std::string ZipArchive::read(const std::string& name, std::int64_t maxBytes,
                             const std::function<void(std::string_view)>& checkStart) const
{
    zip_stat_t entry;
    if (zip_stat(m_archive.get(), name.c_str(), 0, &entry) != 0)
        refuse("the archive holds no '{}'", name);
    if (entry.size > static_cast<zip_uint64_t>(maxBytes))
        refuse("'{}' unpacks to {} MB, and the limit is {} MB", name, entry.size >> 20, maxBytes >> 20);
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(m_archive.get(), entry.index, 0),
                                                                  zip_fclose);
    if (!file)
        refuse("'{}' cannot be unpacked: {}", name, zip_strerror(m_archive.get()));

    // The stated size may be false, so memory is taken only for what arrives. Reading to the end checks the CRC.
    std::string bytes;
    std::array<char, 1 << 16> piece;
    while (const zip_int64_t count = zip_fread(file.get(), piece.data(), piece.size())) {
        if (count < 0)
            refuse("'{}' is damaged: {}", name, zip_file_strerror(file.get()));
        if (bytes.empty() && checkStart)
            checkStart({piece.data(), static_cast<std::size_t>(count)});
        bytes.append(piece.data(), count);
        if (bytes.size() > entry.size)
            refuse("'{}' is damaged: it is longer than the archive says", name);
    }
    return bytes;
}

std::string zipBytes(const std::vector<ZipMember>& members)
{
    const Source buffer = bufferSource({});
    std::unique_ptr<zip_t, decltype(&zip_discard)> archive(openArchive(buffer, ZIP_TRUNCATE), zip_discard);
    for (const ZipMember& member : members)
        addMember(archive.get(), member);
    if (zip_close(archive.get()) != 0)
        refuse("the archive cannot be made: {}", zip_strerror(archive.get()));
    static_cast<void>(archive.release()); // closing freed it

    zip_stat_t written;
    if (zip_source_stat(buffer.get(), &written) != 0 || zip_source_open(buffer.get()) != 0)
        throw std::logic_error("a ZIP archive in memory cannot be read back");
    std::string bytes(written.size, '\0');
    zip_source_read(buffer.get(), bytes.data(), bytes.size());
    zip_source_close(buffer.get());
    return bytes;
}

} // namespace binpoint
