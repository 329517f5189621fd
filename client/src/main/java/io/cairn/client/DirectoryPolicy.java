package io.cairn.client;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.layout.Layouts;
import io.cairn.protocol.wire.Policy;
import java.util.Optional;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/**
 * How new files below a directory are stored, such as {@code DirectoryPolicy.NONE.withStripe(1 << 20, 8)}. Immutable.
 *
 * <p>Setting a policy changes only the parts that it has. One that Cairn gives has them all.
 */
public final class DirectoryPolicy {
    public static final DirectoryPolicy NONE = new DirectoryPolicy(Policy.getDefaultInstance());

    /** Units of so many bytes go round {@code count} objects. A count of 1 is no striping, and has a unit of 0. */
    public record Stripe(int unit, int count) {}

    private final Policy policy;

    DirectoryPolicy(Policy policy) {
        this.policy = policy;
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
        return new DirectoryPolicy(policy.toBuilder().setObjectSize((int) bytes).build());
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
        return new DirectoryPolicy(policy.toBuilder()
                .setStripe(Policy.Stripe.newBuilder().setUnit(stripe.unit()).setCount(stripe.count()))
                .build());
    }

    /** Turns striping off, also below a directory that has it on. */
    public DirectoryPolicy withoutStriping() {
        return withStripe(0, 1);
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
                && stripe().equals(that.stripe());
    }

    @Override
    public int hashCode() {
        return 31 * objectSize().hashCode() + stripe().hashCode();
    }

    @Override
    public String toString() {
        return "DirectoryPolicy[objectSize=" + objectSize() + ", stripe=" + stripe() + "]";
    }

    Policy toWire() {
        return policy;
    }

    private static Stripe stripeOf(int unit, int count) {
        return count > 1 ? new Stripe(unit, count) : new Stripe(0, 1);
    }
}
