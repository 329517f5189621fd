package io.cairn.client.nio;

import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.FileStoreAttributeView;
import java.nio.file.attribute.PosixFileAttributeView;
import org.jspecify.annotations.Nullable;

/** The cluster's space. As in {@code cairn df}, the figures count every copy. */
final class NioFileStore extends FileStore {
    private final NioFileSystem files;

    NioFileStore(NioFileSystem files) {
        this.files = files;
    }

    @Override
    public String name() {
        return CairnFileSystemProvider.SCHEME;
    }

    @Override
    public String type() {
        return CairnFileSystemProvider.SCHEME;
    }

    @Override
    public boolean isReadOnly() {
        return false;
    }

    @Override
    public long getTotalSpace() throws IOException {
        return files.cairn().briefStatus().getCapacityBytes();
    }

    @Override
    public long getUsableSpace() throws IOException {
        return files.cairn().briefStatus().getFreeBytes();
    }

    @Override
    public long getUnallocatedSpace() throws IOException {
        return getUsableSpace();
    }

    @Override
    public boolean supportsFileAttributeView(Class<? extends FileAttributeView> type) {
        return type.isAssignableFrom(PosixFileAttributeView.class);
    }

    @Override
    public boolean supportsFileAttributeView(String name) {
        return NamedAttributes.VIEWS.contains(name);
    }

    @Override
    public <V extends FileStoreAttributeView> @Nullable V getFileStoreAttributeView(Class<V> type) {
        return null;
    }

    @Override
    public Object getAttribute(String name) throws IOException {
        return switch (name) {
            case "totalSpace" -> getTotalSpace();
            case "usableSpace", "unallocatedSpace" -> getUsableSpace();
            default -> throw new UnsupportedOperationException("Cairn's store has no attribute '" + name + "'");
        };
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NioFileStore store && store.files.equals(files);
    }

    @Override
    public int hashCode() {
        return files.hashCode();
    }
}
