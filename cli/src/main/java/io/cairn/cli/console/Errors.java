package io.cairn.cli.console;

import io.cairn.cli.os.LocalPaths;
import io.cairn.cli.os.RawText;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.Locale;

/** Words for failures of local files, where Java often gives only a path and a class name. */
public final class Errors {
    private Errors() {}

    public static String describe(IOException failure) {
        return failure instanceof FileSystemException local
                ? local.getFile() + ": " + reason(local)
                : String.valueOf(failure.getMessage());
    }

    /** As in "cannot read a.txt: permission denied". */
    public static IOException cannot(String verb, Path path, IOException cause) {
        return cannot(verb, path, reason(cause));
    }

    public static IOException cannot(String verb, Path path, String reason) {
        return new IOException("cannot " + verb + " " + RawText.decode(LocalPaths.bytesOf(path)) + ": " + reason);
    }

    static String reason(IOException failure) {
        return switch (failure) {
            case NoSuchFileException _ -> "no such file or directory";
            case AccessDeniedException _ -> "permission denied";
            case FileAlreadyExistsException _ -> "it exists already";
            case NotDirectoryException _ -> "not a directory";
            case DirectoryNotEmptyException _ -> "the directory is not empty";
            case FileSystemException other -> String.valueOf(other.getReason()).toLowerCase(Locale.ROOT);
            default -> String.valueOf(failure.getMessage()).toLowerCase(Locale.ROOT);
        };
    }
}
