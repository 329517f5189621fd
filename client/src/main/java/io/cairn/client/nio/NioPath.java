package io.cairn.client.nio;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.FileStatus;
import io.cairn.protocol.CairnException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.ProviderMismatchException;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A path with the rules of Linux's. A relative one starts at the root. */
final class NioPath implements Path {
    private static final String UP = "..";

    private final NioFileSystem files;
    private final String text;

    /** What a listing gave for this path, until {@link #status} has used it once. */
    private @Nullable FileStatus listed;

    /** A call of the public API that gives something. */
    interface Question<T> {
        T ask(Cairn cairn, CairnPath path) throws IOException;
    }

    /** A call of the public API that gives nothing. */
    interface Command {
        void run(Cairn cairn, CairnPath path) throws IOException;
    }

    /** The text is one that {@link PathText} made. */
    NioPath(NioFileSystem files, String text) {
        this.files = files;
        this.text = text;
    }

    static NioPath from(Path path) {
        if (Objects.requireNonNull(path) instanceof NioPath ours) {
            return ours;
        }
        throw new ProviderMismatchException(path + " is not a path in Cairn");
    }

    /** Makes a call about this path, and fails as {@code java.nio.file} does. */
    <T> T ask(Question<T> question) throws IOException {
        try {
            return question.ask(files.cairn(), inCairn());
        } catch (CairnException e) {
            throw Failures.of(e, this);
        }
    }

    void run(Command command) throws IOException {
        try {
            command.run(files.cairn(), inCairn());
        } catch (CairnException e) {
            throw Failures.of(e, this);
        }
    }

    FileStatus status(boolean follow) throws IOException {
        FileStatus known = listed;
        if (known != null) {
            listed = null;
            if (!follow || !known.isSymbolicLink()) {
                return known;
            }
        }
        return ask(follow ? Cairn::stat : Cairn::statLink);
    }

    NioPath targetOf(FileStatus link) {
        return with(PathText.of(link.targetBytes()));
    }

    /** For a path that only its maker has, and whose status is the next thing to be asked for. */
    void remember(FileStatus status) {
        listed = status;
    }

    NioPath child(byte[] name) {
        return resolve(with(PathText.of(name)));
    }

    CairnPath inCairn() {
        return CairnPath.of(toBytes());
    }

    byte[] toBytes() {
        return PathText.toBytes(text);
    }

    @Override
    public NioFileSystem getFileSystem() {
        return files;
    }

    @Override
    public boolean isAbsolute() {
        return text.startsWith("/");
    }

    @Override
    public @Nullable Path getRoot() {
        return isAbsolute() ? with("/") : null;
    }

    @Override
    public @Nullable Path getFileName() {
        return isRoot() ? null : with(text.substring(text.lastIndexOf('/') + 1));
    }

    @Override
    public @Nullable NioPath getParent() {
        int slash = text.lastIndexOf('/');
        return slash < 0 || isRoot() ? null : with(text.substring(0, Math.max(1, slash)));
    }

    @Override
    public int getNameCount() {
        return text.isEmpty() ? 1 : names().size();
    }

    @Override
    public Path getName(int index) {
        return subpath(index, index + 1);
    }

    @Override
    public Path subpath(int begin, int end) {
        if (begin < 0 || end <= begin || end > getNameCount()) {
            throw new IllegalArgumentException(this + " has no names from " + begin + " to " + end);
        }
        return text.isEmpty() ? this : with(String.join("/", names().subList(begin, end)));
    }

    @Override
    public boolean startsWith(Path other) {
        return Objects.requireNonNull(other) instanceof NioPath start
                && start.files.equals(files)
                && (text.equals(start.text)
                        || (!start.text.isEmpty() && text.startsWith(start.isRoot() ? "/" : start.text + "/")));
    }

    @Override
    public boolean endsWith(Path other) {
        return Objects.requireNonNull(other) instanceof NioPath end
                && end.files.equals(files)
                && (text.equals(end.text) || (!end.text.isEmpty() && text.endsWith("/" + end.text)));
    }

    @Override
    public NioPath normalize() {
        Deque<String> kept = new ArrayDeque<>();
        for (String name : names()) {
            if (!name.equals(UP)) {
                if (!name.equals(".")) {
                    kept.addLast(name);
                }
            } else if (!kept.isEmpty() && !kept.getLast().equals(UP)) {
                kept.removeLast();
            } else if (!isAbsolute()) {
                kept.addLast(UP);
            }
        }
        return with((isAbsolute() ? "/" : "") + String.join("/", kept));
    }

    @Override
    public NioPath resolve(Path path) {
        NioPath other = from(path);
        if (other.isAbsolute() || text.isEmpty()) {
            return with(other.text);
        }
        return other.text.isEmpty() ? this : with((isRoot() ? "" : text) + "/" + other.text);
    }

    @Override
    public Path relativize(Path path) {
        NioPath other = from(path);
        if (isAbsolute() != other.isAbsolute()) {
            throw new IllegalArgumentException("only one of " + this + " and " + other + " is absolute");
        }
        if (text.isEmpty()) {
            return other;
        }
        List<String> from = normalize().names();
        List<String> to = other.normalize().names();
        int common = 0;
        while (common < Math.min(from.size(), to.size()) && from.get(common).equals(to.get(common))) {
            common++;
        }
        if (from.subList(common, from.size()).contains(UP)) {
            throw new IllegalArgumentException("no path is known to lead from " + this + " to " + other);
        }
        List<String> way = new ArrayList<>(Collections.nCopies(from.size() - common, UP));
        way.addAll(to.subList(common, to.size()));
        return with(String.join("/", way));
    }

    @Override
    public URI toUri() {
        return PathText.toUri(toAbsolutePath().text);
    }

    @Override
    public NioPath toAbsolutePath() {
        return with("/").resolve(this);
    }

    @Override
    public Path toRealPath(LinkOption... options) throws IOException {
        boolean follow = !List.of(options).contains(LinkOption.NOFOLLOW_LINKS);
        status(follow);
        return new RealPath(follow).of(toAbsolutePath());
    }

    @Override
    public WatchKey register(WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
        throw new ProviderMismatchException("Cairn cannot watch directories");
    }

    @Override
    public int compareTo(Path other) {
        return text.compareTo(((NioPath) other).text);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof NioPath path && path.files.equals(files) && path.text.equals(text);
    }

    @Override
    public int hashCode() {
        return text.hashCode();
    }

    @Override
    public String toString() {
        return new String(toBytes(), UTF_8);
    }

    private boolean isRoot() {
        return text.equals("/");
    }

    private List<String> names() {
        String relative = isAbsolute() ? text.substring(1) : text;
        return relative.isEmpty() ? List.of() : List.of(relative.split("/", -1));
    }

    private NioPath with(String other) {
        return new NioPath(files, other);
    }
}
