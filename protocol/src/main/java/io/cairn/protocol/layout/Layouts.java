package io.cairn.protocol.layout;

import io.cairn.protocol.CairnException;
import io.cairn.protocol.Limits;
import io.cairn.protocol.wire.ErrorCode;
import io.cairn.protocol.wire.Layout;

/** Which layouts a file may have, and what their fields mean. */
public final class Layouts {
    /** Object sizes and stripe units are multiples of this. */
    public static final int GRAIN = 64 << 10;

    /** With a quarter more for the overflow of a record, this fits the 1 GiB that a disk allows an object. */
    public static final int MAX_OBJECT_SIZE = 800 << 20;

    public static final int MAX_STRIPE_COUNT = 256;

    private Layouts() {}

    public static boolean isStriped(Layout layout) {
        return layout.getStripeCount() > 1;
    }

    /** How many bytes of the file lie together in one object. Without striping, that is the whole object. */
    public static int unit(Layout layout) {
        return isStriped(layout) ? layout.getStripeUnit() : layout.getObjectSize();
    }

    /** How many objects the units go round: at least one. */
    public static int count(Layout layout) {
        return Math.max(1, layout.getStripeCount());
    }

    /** Whether both cut a file into the same objects, whatever pools they keep them in. */
    public static boolean haveSameShape(Layout one, Layout other) {
        return one.getObjectSize() == other.getObjectSize() && unit(one) == unit(other) && count(one) == count(other);
    }

    /** The longest record that can be appended, and so about the most by which an object can overflow. */
    public static int maxRecordBytes(int objectSize) {
        return Math.min(objectSize / 4, Limits.TRANSFER_BYTES);
    }

    /** Refuses an invalid layout with {@code EINVAL}. The unit of one that is not striped does not matter. */
    public static void check(Layout layout) throws CairnException {
        long size = Integer.toUnsignedLong(layout.getObjectSize());
        long unit = Integer.toUnsignedLong(layout.getStripeUnit());
        checkObjectSize(size);
        if (layout.getCode() != 0 && !Code.isCoded(layout.getCode())) {
            throw invalid("there is no coded pool " + Integer.toUnsignedString(layout.getCode()));
        }
        checkStripe(unit, Integer.toUnsignedLong(layout.getStripeCount()));
        if (isStriped(layout) && size % unit != 0) {
            throw invalid(
                    "the stripe unit (" + describe(unit) + ") must divide the object size (" + describe(size) + ")");
        }
    }

    public static void checkObjectSize(long size) throws CairnException {
        checkGrains("the object size", size);
    }

    /** The part of the rule that does not depend on the object size. */
    public static void checkStripe(long unit, long count) throws CairnException {
        if (count < 0 || count > MAX_STRIPE_COUNT) {
            throw invalid("the stripe count must be from 1 to " + MAX_STRIPE_COUNT + ", not " + count);
        }
        if (count > 1) {
            checkGrains("the stripe unit", unit);
        }
    }

    private static void checkGrains(String what, long bytes) throws CairnException {
        if (bytes < GRAIN || bytes > MAX_OBJECT_SIZE || bytes % GRAIN != 0) {
            throw invalid("%s must be a multiple of %s, from that up to %s, not %s"
                    .formatted(what, describe(GRAIN), describe(MAX_OBJECT_SIZE), describe(bytes)));
        }
    }

    /** Exact, since a rounded size could look valid. */
    private static String describe(long bytes) {
        if (bytes == 0 || bytes % 1024 != 0) {
            return bytes + " bytes";
        }
        return bytes % (1 << 20) == 0 ? (bytes >> 20) + " MiB" : (bytes >> 10) + " KiB";
    }

    private static CairnException invalid(String why) {
        return new CairnException(ErrorCode.EINVAL, why);
    }
}
