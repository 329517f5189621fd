package io.cairn.client.file;

import io.cairn.client.capability.Forecast;
import io.cairn.protocol.wire.Attributes;
import io.cairn.protocol.wire.CreateFile;
import io.cairn.protocol.wire.Location;
import io.cairn.protocol.wire.MetadataReply;
import io.cairn.protocol.wire.MetadataRequest;
import io.cairn.protocol.wire.SetAttributes;
import io.cairn.protocol.wire.User;
import io.cairn.protocol.wire.WrittenContent;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A file that is written before the shard knows of it. Its first commit makes name, attributes and size together. */
public final class Birth {
    /** Sends a create when its turn among other changes has come. */
    public interface Courier {
        /** The file has lost data unless it is {@code whole}. */
        CompletableFuture<MetadataReply> carry(CreateFile create, boolean whole);
    }

    private final CreateFile.Builder create;
    private final @Nullable User user;
    private final boolean visible;
    private final CompletableFuture<Void> over = new CompletableFuture<>();
    private Attributes attributes = Attributes.getDefaultInstance();
    private @Nullable Courier courier;

    private Birth(CreateFile create, @Nullable User user, boolean visible) {
        this.create = create.toBuilder();
        this.user = user;
        this.visible = visible;
    }

    /** A file that nobody sees until it is synced, and that never appears if it fails before. */
    public static Birth hidden(CreateFile create) {
        return new Birth(create, null, false);
    }

    /** A file in a directory on which this client has BUFFER. It exists already, as far as anybody can tell. */
    public static Birth visible(CreateFile create, User user, Attributes attributes) {
        Birth birth = new Birth(create, user, true);
        birth.show(attributes);
        return birth;
    }

    /** A visible file that is written behind. No quota binds it, and its directory may be uncommitted too. */
    public static Birth behind(CreateFile create, User user, Attributes attributes, Courier courier) {
        Birth birth = visible(create, user, attributes);
        birth.courier = courier;
        return birth;
    }

    /** Completes when the file has been committed, or never will be. */
    public CompletableFuture<Void> over() {
        return over;
    }

    boolean isVisible() {
        return visible;
    }

    Location location() {
        return create.getLocation();
    }

    @Nullable
    Courier courier() {
        return courier;
    }

    public Attributes attributes() {
        return attributes;
    }

    /** False if the change is one that only the shard can judge. */
    boolean change(User by, SetAttributes change, long now) {
        int privileged = 07000;
        if (!by.equals(user) || ((attributes.getMode() | change.getMode()) & privileged) != 0) {
            return false;
        }
        Attributes next = Forecast.changed(attributes, change, now);
        if (change.hasUid() || change.hasGid()) {
            create.setOwner(User.newBuilder().setUid(next.getUid()).setGid(next.getGid()));
        }
        show(next);
        return true;
    }

    void written(long size, long now) {
        if (visible) {
            show(attributes.toBuilder()
                    .setSize(size)
                    .setMtime(now)
                    .setCtime(now)
                    .build());
        }
    }

    MetadataRequest.Builder request(WrittenContent.Builder content, boolean wantBuffer) {
        MetadataRequest.Builder request = MetadataRequest.newBuilder()
                .setCreateFile(create.setContent(content).setWantBuffer(wantBuffer));
        return user == null ? request : request.setOnBehalfOf(user);
    }

    private void show(Attributes next) {
        attributes = next;
        create.setMode(next.getMode())
                .setAtime(next.getAtime())
                .setMtime(next.getMtime())
                .setCtime(next.getCtime());
    }
}
