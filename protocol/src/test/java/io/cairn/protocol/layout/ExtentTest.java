package io.cairn.protocol.layout;

import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.protocol.Limits;
import io.cairn.protocol.wire.Layout;
import io.cairn.protocol.wire.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ExtentTest {
    private static final int FILE_BYTES = 300;

    @Test
    void theArithmeticAgreesWithDealingOutAFileByteByByte() {
        for (int seed = 0; seed < 300; seed++) {
            Random random = new Random(seed);
            int unit = 1 + random.nextInt(5);
            Layout layout = layout(unit * (1 + random.nextInt(4)), unit, random.nextInt(6));
            List<Extent> dealt = deal(layout);
            for (int start = 0; start < FILE_BYTES; start += 1 + random.nextInt(7)) {
                int end = Math.min(FILE_BYTES, start + random.nextInt(random.nextBoolean() ? 12 : FILE_BYTES));
                Extent place = dealt.get(start);
                long index = random.nextInt(20);
                assertThat(Extent.at(layout, start, Long.MAX_VALUE))
                        .as("seed %d", seed)
                        .isEqualTo(place);
                assertThat(Extent.position(layout, place.index(), place.offset()))
                        .as("seed %d", seed)
                        .isEqualTo(start);
                assertThat(Extent.objectsOf(layout, start, end))
                        .as("seed %d", seed)
                        .isEqualTo(objectsIn(dealt.subList(start, end)));
                assertThat(List.of(Extent.objects(layout, 0, start + 1)))
                        .as("seed %d", seed)
                        .isEqualTo(objectsIn(dealt.subList(0, start + 1)));
                assertThat(Extent.lengthBefore(layout, index, start))
                        .as("seed %d", seed)
                        .isEqualTo(dealt.stream()
                                .limit(start)
                                .filter(each -> each.index() == index)
                                .count());
            }
        }
    }

    @Test
    void theLargestFileFitsTheWidestLayout() {
        Layout layout = layout(Layouts.MAX_OBJECT_SIZE, Layouts.MAX_OBJECT_SIZE / 2, Layouts.MAX_STRIPE_COUNT);
        Extent last = Extent.at(layout, Limits.FILE_BYTES - 1, 1);
        assertThat(last.length()).isOne();
        assertThat(Extent.position(layout, last.index(), last.offset())).isEqualTo(Limits.FILE_BYTES - 1);
        assertThat(Extent.lengthBefore(layout, last.index(), Limits.FILE_BYTES)).isEqualTo(last.offset() + 1);
        assertThat(Extent.lengthBefore(layout, 0, Limits.FILE_BYTES)).isEqualTo(Layouts.MAX_OBJECT_SIZE);
    }

    @Test
    void anOverflowLiesWhereTheNextObjectStarts() {
        assertThat(Extent.position(layout(100, 0, 0), 2, 110)).isEqualTo(310);
    }

    @Test
    void anEmptyFileHasNoObjects() {
        assertThat(Extent.objects(layout(100, 10, 4), 0, 0)).isEqualTo(Ranges.of(0, 0));
    }

    static Layout layout(int objectSize, int unit, int count) {
        return Layout.newBuilder()
                .setObjectSize(objectSize)
                .setStripeUnit(unit)
                .setStripeCount(count)
                .build();
    }

    /** The extent at each position of the file. */
    private static List<Extent> deal(Layout layout) {
        int count = Math.max(1, layout.getStripeCount());
        int unit = count == 1 ? layout.getObjectSize() : layout.getStripeUnit();
        List<Extent> dealt = new ArrayList<>();
        for (int first = 0; dealt.size() < FILE_BYTES; first += count) {
            for (int row = 0; row < layout.getObjectSize(); row += unit) {
                for (int index = first; index < first + count; index++) {
                    for (int inUnit = 0; inUnit < unit; inUnit++) {
                        dealt.add(new Extent(index, row + inUnit, unit - inUnit));
                    }
                }
            }
        }
        return dealt;
    }

    private static List<Range> objectsIn(List<Extent> extents) {
        List<Range> objects = List.of();
        for (Extent extent : extents) {
            objects = Ranges.plus(objects, Ranges.of(extent.index(), extent.index() + 1));
        }
        return objects;
    }
}
