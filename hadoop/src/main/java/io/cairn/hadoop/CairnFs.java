package io.cairn.hadoop;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.EnumSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Options;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;
import org.jspecify.annotations.Nullable;

/** Cairn for Hadoop's {@code FileContext}, which finds it by {@code fs.AbstractFileSystem.cairn.impl}. */
public final class CairnFs extends DelegateToFileSystem {
    private final CairnFileSystem files;

    public CairnFs(URI uri, Configuration conf) throws IOException, URISyntaxException {
        super(uri, new CairnFileSystem(), conf, CairnFileSystem.SCHEME, false);
        files = (CairnFileSystem) fsImpl;
    }

    @Override
    public FSDataOutputStream createInternal(
            Path path,
            EnumSet<CreateFlag> flags,
            FsPermission permission,
            int bufferSize,
            short replication,
            long blockSize,
            @Nullable Progressable progress,
            Options.@Nullable ChecksumOpt checksum,
            boolean parents)
            throws IOException {
        return files.create(path, permission, flags, parents);
    }

    @Override
    public void mkdir(Path path, FsPermission permission, boolean parents) throws IOException {
        files.makeDirectory(path, permission, parents);
    }

    @Override
    public void renameInternal(Path source, Path target, boolean overwrite) throws IOException {
        files.rename(source, target, overwrite ? Options.Rename.OVERWRITE : Options.Rename.NONE);
    }

    @Override
    public RemoteIterator<FileStatus> listStatusIterator(Path path) throws IOException {
        return files.listStatusIterator(path);
    }

    @Override
    public RemoteIterator<LocatedFileStatus> listLocatedStatus(Path path) throws IOException {
        return files.listLocatedStatus(path);
    }

    @Override
    public void access(Path path, FsAction action) throws IOException {
        files.access(path, action);
    }
}
