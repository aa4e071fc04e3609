from helpers.policy_files import write_layer


def test_use_writes_and_names_the_file_in_force(effortwise):
    path = write_layer("project", 'profile = "low"\n')
    assert str(path) in effortwise("use", "MAX").stdout
    assert path.read_text() == 'profile = "high"\n'


def test_a_wrong_profile_writes_nothing(effortwise, home):
    result = effortwise("use", "lwo")
    assert (result.returncode, list(home.iterdir())) == (2, [])
    assert 'Did you mean "low"?' in result.stderr


def test_before_init_it_says_that_no_session_follows(effortwise):
    assert "effortwise init" in effortwise("use", "low").stdout
    effortwise("init", "--yes")
    assert "Open sessions follow" in effortwise("use", "high").stdout
