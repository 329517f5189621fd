package io.cairn.system.mount;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

abstract class SpaceCases extends Cases {
    SpaceCases(TwoMounts site) {
        super(site);
    }

    @Test
    void aTreeThatWasRemovedEntryByEntryComesBackWithOneCommand() throws Exception {
        String output = sh("""
                describe() { (cd "$1" && find t -printf '%p %y %m %U:%G %n %l\\n' | sort); }
                mkdir -p $A/t/u/empty
                echo kept > $A/t/u/f
                ln $A/t/u/f $A/t/hard
                ln -s u/f $A/t/soft
                chown -R 4000001:4000002 $A/t/u
                chmod 710 $A/t/u
                before=$(describe $A)
                rm -r $A/t
                test ! -e $B/t
                cairn trash restore $P/t > /dev/null
                diff <(echo "$before") <(describe $A)
                cat $B/t/soft
                """);
        assertThat(output).isEqualTo("kept\n");
    }

    @Test
    void aQuotaStopsTheWriteAndTheCreateThatWouldPassIt() throws Exception {
        String output = sh("""
                cairn policy $P --quota 3M --max-files 3 > /dev/null
                dd if=/dev/zero of=$A/f bs=1M count=80 2>&1 | grep -o "error writing.*quota exceeded" | wc -l || true
                stat -c %s $B/f
                touch $B/{1..9} 2>&1 | grep -c 'quota exceeded' || true
                rm $A/*
                """);
        assertThat(output.lines()).containsExactly("1", "3145728", "7");
    }
}
