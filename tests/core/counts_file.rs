//! The examples' reader of `arm,value,count` files.

#[path = "../../examples/support/counts.rs"]
mod counts;

use bestarm::instance::Simulated;

fn read(text: &str) -> Result<(Vec<String>, Vec<f64>), String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let contest = counts::read(file.path()).map_err(|error| error.to_string())?;
    Ok((contest.names, contest.bandit.true_means().unwrap()))
}

#[test]
fn files_as_spreadsheets_save_them_read_as_the_clean_one() {
    for text in [
        "arm,value,count\nb,0,3\na,0.5,2\nb,1,1\n",
        "\u{feff}Arm, Value, Count\r\n\r\nb, 0, 3\r\n,,\r\n\"a\",0.5,2\r\nb,1.0,1.0",
        "count,note,arm,value,\n3,x,b,0,\n1,,a,5e-1,\n1,,b,1,\n1,,a,.5,\n",
        "arm;value;count\nb;0;3\na;0,5;2\nb;1;1\n",
        "Votes, week 3\n\narm\tvalue\tcount\nb\t0\t3\na\t0.5\t2\nb\t1\t1\n",
        "arm,value,count\nb,0,3\na,0.5,2\nb\u{a0},1,1\nTotal,1.5,6\n",
        "Votes;;\n;;\narm;value;count\nb;0;3\na;0,500;2\nb;1,0;1,0\n",
    ] {
        assert_eq!(
            read(text).unwrap(),
            (vec!["b".to_owned(), "a".to_owned()], vec![0.25, 0.5])
        );
    }
}

#[test]
fn errors_name_the_line_and_the_cause() {
    for (text, expected) in [
        ("arm,score,count\n0,1,2\n", "no header has the columns"),
        (
            "Votes\narm;value;count\n0;1,250;2\n",
            "line 3: the comma in the value",
        ),
        (
            "arm,value,count\r\n0,1,2\r\n\r\n0,x,2\r\n",
            "line 4: the value must be a number",
        ),
        (
            "arm,value,count\n0,NaN,2\n",
            "line 2: the value must be finite",
        ),
        (
            "arm,value,count\n0,1,-2\n",
            "line 2: the count must be a whole number",
        ),
        ("arm,value,count\n0,0,5,2\n", "line 2: 4 fields"),
        ("arm,value,count\n,1,2\n", "line 2: the arm is missing"),
        ("arm,value,count\nq,1,0\n", "arm \"q\": "),
        (
            "arm,value,count\nRed,1,2\nblue,1,2\nred,0,2\n",
            "line 4: \"red\" differs only in case from \"Red\" on line 2",
        ),
        ("arm,value,count\nq\0,1,2\n", "does not print"),
        ("arm,value,count\n", "no arms"),
        ("", "empty"),
    ] {
        let message = read(text).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}
