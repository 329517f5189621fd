package io.cairn.client;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.Limits;
import io.cairn.protocol.layout.Code;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.wire.Policy;
import io.cairn.protocol.wire.SetPolicy;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How files below a directory are stored, kept and limited, such as {@code DirectoryPolicy.NONE.withStripe(1 << 20, 8)}. Immutable.
 *
 * <p>Setting a policy changes only the parts that it has. One that Cairn gives has all that are in force.
 */
public final class DirectoryPolicy {
    public static final DirectoryPolicy NONE = new DirectoryPolicy(Policy.getDefaultInstance());

    /** Units of so many bytes go round {@code count} objects. A count of 1 is no striping, and has a unit of 0. */
    public record Stripe(int unit, int count) {}

    /** A Reed-Solomon code: each object is kept as {@code data} shards and {@code parity} more, of which any may be lost. */
    public record Erasure(int data, int parity) {
        @Override
        public String toString() {
            return data + "+" + parity;
        }
    }

    /** A setting that a directory may leave to those above it. */
    public enum Part {
        /** The replica count and the erasure code. */
        REDUNDANCY,
        OBJECT_SIZE,
        STRIPE,
        TRASH
    }

    private final Policy policy;
    private final Set<Part> inherited;

    DirectoryPolicy(Policy policy) {
        this(policy, Set.of());
    }

    private DirectoryPolicy(Policy policy, Set<Part> inherited) {
        this.policy = policy;
        this.inherited = inherited;
    }

    /**
     * A record that is appended may have a quarter of this size, and 16 MiB at most.
     *
     * @throws IllegalArgumentException unless it is a multiple of 64 KiB, up to 800 MiB
     */
    public DirectoryPolicy withObjectSize(long bytes) {
        try {
            Layouts.checkObjectSize(bytes);
        } catch (CairnException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        return with(policy.toBuilder().setObjectSize((int) bytes));
    }

    /**
     * Spreads each file over {@code count} objects at once. The unit must divide the directory's object size.
     *
     * @throws IllegalArgumentException unless the unit is a multiple of 64 KiB, and the count at most 256
     */
    public DirectoryPolicy withStripe(long unit, int count) {
        try {
            Layouts.checkStripe(unit, count);
        } catch (CairnException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
        Stripe stripe = stripeOf((int) unit, count);
        return with(policy.toBuilder()
                .setStripe(Policy.Stripe.newBuilder().setUnit(stripe.unit()).setCount(stripe.count())));
    }

    /** Turns striping off, also below a directory that has it on. */
    public DirectoryPolicy withoutStriping() {
        return withStripe(0, 1);
    }

    /** How many copies of each object are kept. Without {@link #withErasure}, it turns erasure coding off. */
    public DirectoryPolicy withReplicas(int count) {
        return with(policy.toBuilder().setReplicas((int) positive(count, "A replica count")));
    }

    /**
     * Has files erasure-coded once they are quiet. They are still written as replicas, and small ones stay so.
     *
     * @throws IllegalArgumentException unless there are 2 to 16 data shards, and 1 to 4 parity shards but no more than those
     */
    public DirectoryPolicy withErasure(int data, int parity) {
        try {
            return with(policy.toBuilder()
                    .setErasure(Code.of(new Code(data, parity).toErasure()).toErasure()));
        } catch (CairnException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** Turns erasure coding off, also below a directory that has it on. */
    public DirectoryPolicy withoutErasure() {
        return with(policy.toBuilder().setErasure(Policy.getDefaultInstance().getErasure()));
    }

    /**
     * How long what is deleted stays in the trash, rounded up to seconds. Zero deletes at once.
     *
     * @throws IllegalArgumentException if it is negative, or over 3,650 days
     */
    public DirectoryPolicy withTrash(Duration time) {
        if (time.isNegative() || time.compareTo(Limits.TRASH_TIME) > 0) {
            throw new IllegalArgumentException(
                    "The trash keeps things for 0 to " + Limits.TRASH_TIME.toDays() + " days.");
        }
        long seconds = time.plusSeconds(1).minusNanos(1).toSeconds();
        return with(policy.toBuilder().setTrashSeconds(seconds));
    }

    /** Drops what the directory has set of this part, so that it follows its parent in all that this policy does not set. */
    public DirectoryPolicy inheriting(Part part) {
        Set<Part> parts = EnumSet.of(part);
        parts.addAll(inherited);
        return new DirectoryPolicy(policy, parts);
    }

    /** The most bytes that the whole tree may hold, its trash included. Only administrators set quotas. */
    public DirectoryPolicy withQuota(long bytes) {
        return with(policy.toBuilder().setQuotaBytes(positive(bytes, "A quota")));
    }

    /** Removes the directory's own quota of bytes. Those of the directories above it still bind. */
    public DirectoryPolicy withoutQuota() {
        return with(policy.toBuilder().setQuotaBytes(0));
    }

    /** The most files and directories that the whole tree may hold, its trash included. */
    public DirectoryPolicy withMaxFiles(long count) {
        return with(policy.toBuilder().setMaxFiles(positive(count, "A limit on files")));
    }

    /** Removes the directory's own limit on files. Those of the directories above it still bind. */
    public DirectoryPolicy withoutMaxFiles() {
        return with(policy.toBuilder().setMaxFiles(0));
    }

    /**
     * Keeps the tree's names and inodes in one metadata shard, whatever its load. They move there in the background.
     * Shards are numbered from 1, and pinning to the next number creates that shard. Only administrators pin.
     */
    public DirectoryPolicy withPin(int shard) {
        return with(policy.toBuilder().setPin((int) positive(shard, "A shard's number")));
    }

    /** Removes the directory's own pin. One on a directory above it still holds. */
    public DirectoryPolicy withoutPin() {
        return with(policy.toBuilder().setPin(0));
    }

    /** The shard of the nearest pin, if there is one. */
    public OptionalInt pin() {
        return policy.getPin() == 0 ? OptionalInt.empty() : OptionalInt.of(policy.getPin());
    }

    public OptionalInt replicas() {
        return policy.hasReplicas() ? OptionalInt.of(policy.getReplicas()) : OptionalInt.empty();
    }

    /** Of a file, the code that its data has now. */
    public Optional<Erasure> erasure() {
        return Optional.of(new Erasure(
                        policy.getErasure().getData(), policy.getErasure().getParity()))
                .filter(code -> code.data() > 0);
    }

    public Optional<Duration> trash() {
        return policy.hasTrashSeconds() ? Optional.of(Duration.ofSeconds(policy.getTrashSeconds())) : Optional.empty();
    }

    /** The nearest quota of bytes, if there is one. */
    public OptionalLong quota() {
        return limit(policy.getQuotaBytes());
    }

    /** The nearest limit on files, if there is one. */
    public OptionalLong maxFiles() {
        return limit(policy.getMaxFiles());
    }

    public OptionalInt objectSize() {
        return policy.hasObjectSize() ? OptionalInt.of(policy.getObjectSize()) : OptionalInt.empty();
    }

    public Optional<Stripe> stripe() {
        return policy.hasStripe()
                ? Optional.of(stripeOf(
                        policy.getStripe().getUnit(), policy.getStripe().getCount()))
                : Optional.empty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DirectoryPolicy that
                && objectSize().equals(that.objectSize())
                && stripe().equals(that.stripe())
                && withoutLayout().equals(that.withoutLayout())
                && inherited.equals(that.inherited);
    }

    @Override
    public int hashCode() {
        return Objects.hash(objectSize(), stripe(), withoutLayout(), inherited);
    }

    @Override
    public String toString() {
        return "DirectoryPolicy[objectSize=" + objectSize() + ", stripe=" + stripe() + ", replicas=" + replicas()
                + ", erasure=" + erasure() + ", trash=" + trash() + ", quota=" + quota() + ", maxFiles=" + maxFiles()
                + ", pin=" + pin() + "]";
    }

    SetPolicy.Builder toRequest() {
        return SetPolicy.newBuilder()
                .setPolicy(policy)
                .addAllInherit(inherited.stream()
                        .map(part -> SetPolicy.Part.valueOf(part.name()))
                        .toList());
    }

    private DirectoryPolicy with(Policy.Builder changed) {
        return new DirectoryPolicy(changed.build(), inherited);
    }

    private Policy withoutLayout() {
        return policy.toBuilder().clearObjectSize().clearStripe().build();
    }

    private static long positive(long value, String what) {
        if (value < 1) {
            throw new IllegalArgumentException(what + " must be at least 1.");
        }
        return value;
    }

    private static OptionalLong limit(long value) {
        return value == 0 ? OptionalLong.empty() : OptionalLong.of(value);
    }

    private static Stripe stripeOf(int unit, int count) {
        return count > 1 ? new Stripe(unit, count) : new Stripe(0, 1);
    }
}
