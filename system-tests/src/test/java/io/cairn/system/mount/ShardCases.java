package io.cairn.system.mount;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** Trees that lie in two metadata shards, or move between them. */
abstract class ShardCases extends Cases {
    private static final String TWO_SHARDS = """
            pin() { cairn policy $P/$1 --pin $2 --wait > /dev/null; }
            mkdir $A/one $A/two; pin one 1; pin two 2
            """;

    ShardCases(TwoMounts site) {
        super(site);
    }

    @Test
    void renamesAndLinksAcrossShardsShowInBothCaches() throws Exception {
        assertThat(sh(TWO_SHARDS + """
                mkdir $A/one/d; echo text > $A/one/d/f; echo old > $A/two/g
                ls -lR $A $B > /dev/null; cat $A/two/g $B/two/g > /dev/null
                mv $A/one/d $A/two/d
                ln $A/two/d/f $A/two/link
                echo new > $B/one/g; mv $B/one/g $B/two/g
                for M in $A $B; do
                    echo $(cd $M; find . -mindepth 2 | sort) $(stat -c %h $M/one $M/two $M/two/d/f) $(cat $M/two/link $M/two/g)
                done | uniq
                cairn locate $P/two | head -1
                """)).isEqualTo("./two/d ./two/d/f ./two/g ./two/link 2 3 2 text new\nShard 2\n");
    }

    @Test
    void openFilesAndLocksOutlastTheMoveOfTheirTree() throws Exception {
        assertThat(sh(TWO_SHARDS + """
                echo cached > $A/one/idle; cat $A/one/idle $B/one/idle > /dev/null
                exec 3> $A/one/log; flock 3; echo before >&3
                cd $B/one
                pin one 2
                echo after >&3; cat log
                flock --nonblock log true || echo locked
                echo changed > idle; cat $A/one/idle
                rm log; echo unnamed >&3; cat /dev/fd/3
                cairn locate $P/one/idle | head -1
                """)).isEqualTo("before\nafter\nlocked\nchanged\nbefore\nafter\nunnamed\nShard 2\n");
    }

    @Test
    void createsGoOnWhileTheirDirectoryMovesToAndFro() throws Exception {
        assertThat(sh(TWO_SHARDS + """
                fill() { i=0; until [ -e $1/stop ]; do echo $i > $1/one/$2$i; i=$((i + 1)); done; echo $i > $1/$2; }
                fill $A a & A_FILLS=$!
                fill $B b & B_FILLS=$!
                for shard in 2 1 2; do pin one $shard; done
                touch $A/stop; wait $A_FILLS; wait $B_FILLS
                echo $(($(cat $A/a) + $(cat $A/b) - $(cat $B/one/* | wc -l)))
                cairn fsck > /dev/null
                """)).isEqualTo("0\n");
    }
}
