"""Common names, by which a rule tells a person's name from other words."""

# ruff: noqa: SIM905

# The commonest first. Those that are mostly function words, such as 和 and 都, are left to the model.
SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许邓韩冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付"
    "方邹熊白孟秦邱侯江尹薛闫雷龙黎史陶贺毛段郝顾龚邵万覃武钱戴严莫孔常汤赖萧傅阎康易乔伍庞颜倪庄聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒"
    "阮柯纪梅童凌毕季裴霍涂苗谷盛曲翁冉骆蓝游辛靳欧柴蒙鲍华喻祁蒲房滕屈饶牟艾尤穆卓古吉缪简项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂佟臧闵"
    "苟邬卞姬仇栾隋刁沙荣巫寇桑郎甄丛仲虞敖巩佘池查麻苑迟邝温施洪牛樊葛邢齐"
    "張劉陳楊黃趙吳孫馬羅鄭謝許鄧韓馮蔣葉蘇呂盧鍾譚陸韋賈鄒龍賀顧龔萬錢嚴湯賴蕭莊"
)
DOUBLE_SURNAMES = "欧阳|歐陽|司马|上官|诸葛|东方|皇甫|尉迟|公孙|慕容|长孙|宇文|司徒|夏侯|令狐|端木|南宫"
GIVEN_CHARACTERS = "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华文辉玲婷宇浩欣怡晨阳雪琳博思雨佳俊峰鑫瑶彤轩涵"

# Left out are names that are as often words, such as Will, May and Bill.
MALE = """Aaron Adam Adrian Ahmed Alan Albert Alex Alexander Ali Andre Andreas Andrew Andy Anthony Antonio Arthur Ben
    Benjamin Bob Brandon Brian Bruce Bryan Carl Carlos Charles Charlie Chris Christian Christopher Colin
    Craig Dan Daniel Dave David Dennis Derek Diego Dmitry Donald Douglas Dylan Edward Eric Erik Ethan Eugene
    Felix Francis Frank Fred Gabriel Gary George Gerald Greg Gregory Hans Harold Harry Hassan Henry Hiroshi
    Howard Ian Isaac Ivan Jack Jacob Jake James Jason Jean Jeff Jeffrey Jeremy Jerry Jesse Jim Joe Joel John
    Johnny Jon Jonathan Jorge Jose Joseph Josh Joshua Juan Julian Justin Keith Ken Kenneth Kevin Kyle Larry
    Lawrence Leo Liam Logan Louis Lucas Luis Luke Marc Marco Marcus Mario Mark Martin Matt Matthew Michael
    Miguel Mike Mohamed Mohammed Muhammad Nathan Neil Nicholas Nick Noah Oliver Omar Oscar Patrick Paul
    Pedro Peter Philip Pierre Rahul Raj Ralph Raymond Richard Rick Rob Robert Roger Ronald Roy Russell Ryan
    Sam Samuel Scott Sean Sergey Simon Stefan Stephen Steve Steven Terry Thomas Tim Timothy Todd Tom Tony
    Tyler Victor Vincent Walter Wayne William Zachary""".split()
FEMALE = """Abigail Aisha Alexandra Alice Alicia Amanda Amelia Amy Ana Andrea Angela Ann Anna Anne Ashley Barbara Betty
    Brenda Carmen Carol Caroline Catherine Charlotte Chloe Christina Christine Claire Cynthia Deborah Denise
    Diana Diane Donna Dorothy Elena Elizabeth Ella Ellen Emily Emma Erin Eva Evelyn Fatima Fiona Gloria
    Grace Hannah Heather Helen Irene Isabella Jacqueline Jane Janet Jennifer Jenny Jessica Jill Joan Joyce
    Judith Judy Julia Julie Karen Kate Katherine Kathleen Katie Kelly Kimberly Laura Lauren Lily Linda Lisa
    Lucy Margaret Maria Marie Martha Mary Megan Melissa Mia Michelle Monica Nancy Natalie Nicole Nina Olga
    Olivia Pamela Patricia Paula Priya Rachel Rebecca Rita Ruth Sally Samantha Sandra Sara Sarah Sharon
    Sofia Sophia Sophie Stephanie Susan Teresa Tina Victoria Wendy Yuki Zoe""".split()
FAMILY = """Adams Allen Anderson Baker Bennett Brown Campbell Carter Clark Collins Cooper Davis Edwards Evans Foster
    Garcia Gonzalez Harris Hernandez Hughes Jackson Johnson Jones Kim Lee Lewis Lopez Martinez Miller
    Mitchell Moore Morgan Morris Murphy Nelson Nguyen Parker Patel Perez Phillips Roberts Robinson Rodriguez
    Rogers Sanchez Singh Smith Stewart Sullivan Taylor Thompson Turner Walker Watson Williams Wilson Wright
    Wang Li Zhang Liu Chen Yang Huang Zhao Wu Zhou Xu Zhu Hu Guo Lin Luo Zheng Liang Xie Tang Wong Chan""".split()
